import { Badge, Text, TextInput } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { useTranslation } from 'react-i18next';
import { api, ok } from '../api/client';
import { useProviderWindow } from '../session/provider-window';
import { useSsoProvider } from '../session/sso';
import { setSessionToken } from '../session/token';
import { useWorkspace } from '../shell/workspace';
import { Confirm, Dialog, type Fields, Form } from '../ui/form';
import { Loaded } from '../ui/loaded';
import { Row, Section } from '../ui/page';
import { leftToRight, Verbatim } from '../ui/verbatim';
import { type FactorChange, FactorChangeForm } from './factor-forms';

/** Whether the person signs in through the company's provider, and the way to switch to it. */
export function SsoSection() {
  const { t } = useTranslation();
  const [{ me }, provider] = [useWorkspace(), useSsoProvider()];
  if (!provider) return null;
  return (
    <Section
      title={t('sso.title')}
      lead={t('sso.lead', { provider: leftToRight(provider) })}
      actions={
        me.sso ? (
          <Badge color="green">{t('security.enrolled')}</Badge>
        ) : (
          <Dialog label={t('sso.switch')}>{() => <Switch />}</Dialog>
        )
      }
    />
  );
}

function Switch() {
  const { t } = useTranslation();
  const { visit, dialog } = useProviderWindow();
  async function link(proof: FactorChange) {
    const body = await visit(await ok(api.POST('/v1/me/sso', { body: proof })));
    setSessionToken((await ok(api.POST('/v1/me/sso/completion', { body }))).token);
  }
  return (
    <>
      <FactorChangeForm submit={t('common.continue')} send={link}>
        <Text size="sm">{t('sso.switchLead')}</Text>
      </FactorChangeForm>
      {dialog}
    </>
  );
}

/** For an owner: the email domains whose people join by signing in. */
export function SsoDomains() {
  return useSsoProvider() ? <Domains /> : null;
}

function Domains() {
  const { t } = useTranslation();
  const { me, path } = useWorkspace();
  const query = useQuery({
    queryKey: ['domains', path],
    queryFn: async () =>
      (await ok(api.GET('/v1/workspaces/{workspace}/domains', { params: { path } }))).domains,
  });
  const put = (domains: string[]) =>
    ok(api.PUT('/v1/workspaces/{workspace}/domains', { params: { path }, body: { domains } }));
  const save = ({ text }: Fields) => put(text('domains').match(/[^\s,@]+/g) ?? []);
  const change = me.operator && query.data && (
    <Dialog label={t('sso.setDomains')}>
      {(close) => (
        <Form submit={t('common.done')} onSubmit={(fields) => save(fields).then(close)}>
          <TextInput
            name="domains"
            label={t('sso.domains')}
            placeholder="example.com, example.org"
            defaultValue={query.data.join(', ')}
            dir="ltr"
          />
        </Form>
      )}
    </Dialog>
  );
  return (
    <Section title={t('sso.domains')} lead={t('sso.domainsLead')} actions={change}>
      <Loaded query={query} empty={t('common.none')}>
        {(domains) => (
          <ul className="rows">
            {domains.map((domain) => (
              <Row key={domain} title={<Verbatim>{domain}</Verbatim>}>
                <Confirm
                  label={t('common.remove')}
                  question={t('sso.removeDomain', { domain: leftToRight(domain) })}
                  onConfirm={() => put(domains.filter((other) => other !== domain))}
                />
              </Row>
            ))}
          </ul>
        )}
      </Loaded>
      {!me.operator && <Text size="sm">{t('sso.operatorAdds')}</Text>}
    </Section>
  );
}
