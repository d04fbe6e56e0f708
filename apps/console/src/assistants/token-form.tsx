import { Checkbox, List, PasswordInput } from '@mantine/core';
import type { Assistant, Integration, Provider } from '@tokenward/api';
import { useTranslation } from 'react-i18next';
import { api, ok } from '../api/client';
import { useWorkspace } from '../shell/workspace';
import { type Fields, Form } from '../ui/form';
import { OutsideLink } from '../ui/outside-link';
import { leftToRight, Verbatim } from '../ui/verbatim';

interface Props {
  assistant: Assistant;
  integration: Integration;
  /** A remote MCP server has no known page for making one. */
  provider: Pick<Provider, 'id' | 'name' | 'scopes' | 'token'>;
  onConnected(verified: boolean): void;
}

/** Leads a person through making a token at the provider, and connects with it. */
export function TokenForm({ assistant: { id, digest }, integration, provider, onConnected }: Props) {
  const { t } = useTranslation();
  const { me, path } = useWorkspace();
  const { name, token } = provider;
  const declared = provider.scopes.filter((scope) => integration.scopes.includes(scope.id));
  const off = integration.disabled_scopes;
  const permissions = [...new Set(declared.flatMap((scope) => scope.permissions))];
  async function connect({ text }: Fields) {
    const { verified } = await ok(
      api.PUT('/v1/workspaces/{workspace}/assistants/{assistant}/integrations/{provider}/token', {
        params: {
          path: { ...path, assistant: id, provider: provider.id },
          query: { digest, mode: integration.mode },
        },
        body: { token: text('token'), allow_writes: Boolean(text('allow_writes')) },
      }),
    );
    onConnected(verified);
  }
  return (
    <Form submit={t('token.connect')} onSubmit={connect}>
      {token && (
        <div className="steps">
          <div>
            <OutsideLink href={token.url}>{t('token.make', { provider: name })}</OutsideLink>
          </div>
          {permissions.length > 0 && (
            <div>
              {t('token.permissions')}
              <List size="sm" className="permissions">
                {permissions.map((permission) => (
                  <List.Item key={permission}>
                    <Verbatim>{permission}</Verbatim>
                  </List.Item>
                ))}
              </List>
            </div>
          )}
        </div>
      )}
      <SecretInput
        name="token"
        label={t('token.label', { provider: name })}
        description={token?.with_user ? t('token.withUser', { form: leftToRight('USER:TOKEN') }) : undefined}
      />
      {me.operator && off.length > 0 && (
        <Checkbox
          name="allow_writes"
          label={t('token.allowWrites')}
          description={`${t('token.allowWritesHelp', { scopes: leftToRight(off.join(', ')) })} ${off.length === integration.scopes.length ? t('token.readsToo') : ''}`}
        />
      )}
    </Form>
  );
}

export function SecretInput(props: { name: string; label: string; description?: string }) {
  // With any other value a browser may fill in the person's own password, which would then go to the provider.
  return <PasswordInput {...props} autoComplete="new-password" required withAsterisk={false} />;
}
