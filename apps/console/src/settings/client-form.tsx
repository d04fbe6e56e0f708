import { Checkbox, PasswordInput, Stack, TextInput } from '@mantine/core';
import type { Provider } from '@tokenward/api';
import { useTranslation } from 'react-i18next';
import { api, ok } from '../api/client';
import { type Fields, Form } from '../ui/form';
import { Verbatim } from '../ui/verbatim';
import { ClientGuide } from './client-guide';

export const putScopes = (provider: string, enabled_scopes: string[]) =>
  ok(
    api.PUT('/v1/providers/{provider}/scopes', { params: { path: { provider } }, body: { enabled_scopes } }),
  );

/** A provider's OAuth client, with the steps of making one. */
export function ClientForm({
  provider,
  declared,
  submit,
  onSaved,
}: {
  provider: Provider;
  /** The scopes of the Assistant that is being set up. */
  declared?: string[];
  submit: string;
  onSaved(): void;
}) {
  const { t } = useTranslation();
  async function save({ text, all }: Fields) {
    const body = {
      client_id: text('client_id'),
      client_secret: text('client_secret'),
      enabled_scopes: all('scope'),
    };
    await ok(
      api.PUT('/v1/providers/{provider}/client', { params: { path: { provider: provider.id } }, body }),
    );
    onSaved();
  }
  return (
    <Form submit={submit} onSubmit={save}>
      <ClientGuide provider={provider} />
      <TextInput
        name="client_id"
        label={t('providers.clientId')}
        defaultValue={provider.client?.client_id}
        autoComplete="off"
        autoCapitalize="none"
        spellCheck={false}
        required
      />
      <PasswordInput
        name="client_secret"
        label={t('providers.clientSecret')}
        description={t(provider.client ? 'providers.secretKept' : 'providers.secretHelp')}
        autoComplete="new-password"
        required={!provider.client}
      />
      <WriteScopes provider={provider} declared={declared} />
    </Form>
  );
}

/** The operator's switch, as the fields named `scope`. */
export function WriteScopes({ provider, declared }: { provider: Provider; declared?: string[] }) {
  const { t } = useTranslation();
  // An enabled scope always gets a field, since saving switches off any scope that has none.
  const writing = provider.scopes.filter(
    ({ id, writes, enabled }) => writes && (enabled || !declared || declared.includes(id)),
  );
  if (writing.length === 0) return null;
  return (
    <Checkbox.Group
      label={t('providers.writeScopes')}
      description={t('providers.writeScopesHelp')}
      defaultValue={writing.filter(({ enabled }) => enabled).map(({ id }) => id)}
    >
      <Stack gap="xs" mt="xs">
        {writing.map(({ id, description }) => (
          <Checkbox
            key={id}
            name="scope"
            value={id}
            label={<Verbatim>{id}</Verbatim>}
            description={<bdi lang="en">{description}</bdi>}
          />
        ))}
      </Stack>
    </Checkbox.Group>
  );
}
