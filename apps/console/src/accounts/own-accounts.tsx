import { Badge, Button } from '@mantine/core';
import type { Assistant } from '@tokenward/api';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { useAssistants, useProviders } from '../api/queries';
import { titleOf } from '../assistants/alias';
import { useWorkspace } from '../shell/workspace';
import { Empty, Loaded } from '../ui/loaded';
import { Row, Section } from '../ui/page';
import { Verbatim } from '../ui/verbatim';

const COLOURS = { connected: 'green', needs_reconnect: 'orange', not_connected: 'gray' };

function personalOf(assistant: Assistant, nameOf: (provider: string) => string) {
  const [title, page] = [titleOf(assistant), `/assistants/${assistant.id}`];
  const integrations = assistant.integrations.map(({ provider, mode, state, account }) => ({
    ...{ key: `${page}/connect/${provider}`, to: `${page}/connect/${provider}` },
    ...{ title, mode, state, account, name: nameOf(provider) },
  }));
  const inputs = assistant.stored_inputs.map(({ id, label, mode, held }) => ({
    ...{ key: `${page}#${id}`, to: page, title, mode, account: null, name: label },
    state: held ? ('connected' as const) : ('not_connected' as const),
  }));
  return [...integrations, ...inputs].filter(({ mode }) => mode === 'personal');
}

/** The personal accounts that the Assistants need of this person, with those yet to connect first. */
export function OwnAccounts() {
  const { t } = useTranslation();
  const { isMember } = useWorkspace();
  const [assistants, providers] = [useAssistants(), useProviders().data];
  const nameOf = (provider: string) =>
    t('connect.account', { provider: providers?.find(({ id }) => id === provider)?.name ?? provider });
  const accounts = (assistants.data ?? [])
    .flatMap((assistant) => personalOf(assistant, nameOf))
    .sort((a, b) => Number(a.state === 'connected') - Number(b.state === 'connected'));
  const number = accounts.filter(({ state }) => state !== 'connected').length;
  if (isMember && accounts.length === 0) return null;
  return (
    <Section
      title={t('accounts.yours')}
      lead={t('accounts.yoursLead')}
      actions={number > 0 && <Badge color="yellow">{t('accounts.toConnect', { number })}</Badge>}
    >
      <Loaded query={assistants}>
        {() =>
          accounts.length === 0 ? (
            <Empty>{t('accounts.noneNeeded')}</Empty>
          ) : (
            <ul className="rows">
              {accounts.map(({ key, to, title, name, state, account }) => (
                <Row
                  key={key}
                  title={
                    <>
                      <bdi>{title}</bdi>
                      <Badge color={COLOURS[state]}>{t(`connect.${state}`)}</Badge>
                    </>
                  }
                  detail={account ? <Verbatim>{account}</Verbatim> : <bdi>{name}</bdi>}
                >
                  <Button
                    component={Link}
                    to={to}
                    size="xs"
                    variant={state === 'connected' ? 'default' : 'filled'}
                  >
                    {t(state === 'connected' ? 'home.look' : 'home.steps.connect.go')}
                  </Button>
                </Row>
              ))}
            </ul>
          )
        }
      </Loaded>
    </Section>
  );
}
