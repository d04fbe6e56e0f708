import { Button, NativeSelect, Stack, Text } from '@mantine/core';
import { useMutation, useQuery } from '@tanstack/react-query';
import type { ClientRedirect, ClientRequest, Me, Workspace } from '@tokenward/api';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { api, ApiError, ok } from '../api/client';
import { AuthLayout } from '../session/auth-layout';
import { NoAccess } from '../session/no-access';
import { switchAccount } from '../session/sign-out';
import { WorkspaceContext } from '../shell/workspace';
import { Form } from '../ui/form';
import { Loaded, Problem, Refusal } from '../ui/loaded';
import { Facts } from '../ui/page';
import { leftToRight, Verbatim } from '../ui/verbatim';
import { Warning } from '../ui/warning';
import { ActionChoice, type Choice } from './action-choice';

export const CONSENT_PATH = '/consent/:request';

const MOST_PATTERNS = 256;
const NOTHING: Choice = { every: false, patterns: [] };

/** Where an MCP client sends a person, who gives it a key or refuses. */
export function Consent({ me, request }: { me: Me; request: string }) {
  const { t } = useTranslation();
  const [answered, setAnswered] = useState(false);
  const query = useQuery({
    queryKey: ['client-request', request],
    queryFn: () => ok(api.POST('/v1/client-requests/check', { body: { request } })),
    staleTime: 'static',
  });
  function leave({ url }: ClientRedirect) {
    // An app's own scheme leaves this page open.
    setAnswered(true);
    location.replace(url);
  }
  if (answered) return <AuthLayout title={t('consent.answered')} lead={t('consent.answeredLead')} />;
  if (query.error instanceof ApiError && query.error.code === 'not_found')
    return <AuthLayout title={t('consent.gone')} lead={t('consent.goneLead')} />;
  const [first] = me.workspaces;
  if (!first) return <NoAccess me={me} />;
  return (
    <AuthLayout title={t('consent.title')} lead={t('consent.lead', { email: leftToRight(me.email) })}>
      <Loaded query={query}>
        {(client) => (
          <>
            <Asking client={client} />
            <Answer me={me} first={first} request={request} leave={leave} />
          </>
        )}
      </Loaded>
      <Button variant="default" onClick={switchAccount}>
        {t('sso.another')}
      </Button>
    </AuthLayout>
  );
}

/** Anyone can take any name, so the destination comes first. */
function Asking({ client }: { client: ClientRequest }) {
  const { t } = useTranslation();
  return (
    <Stack>
      <div className="panel">
        <Text size="sm">{t(`consent.goesTo.${client.redirect_kind}`)}</Text>
        <Text fz="xl" fw={700} style={{ overflowWrap: 'anywhere' }}>
          <bdi dir="ltr">{client.redirect_host}</bdi>
        </Text>
      </div>
      <Facts
        facts={[
          [t('consent.name'), client.name && <Verbatim>{client.name}</Verbatim>],
          [t('consent.document'), client.document_host && <Verbatim>{client.document_host}</Verbatim>],
        ]}
      />
      <Warning title={t('consent.onlyIf')}>
        {t(client.redirect_kind === 'web' ? 'consent.webRisk' : 'consent.localRisk')}
      </Warning>
    </Stack>
  );
}

function Answer({
  me,
  first,
  request,
  leave,
}: {
  me: Me;
  first: Workspace;
  request: string;
  leave(to: ClientRedirect): void;
}) {
  const { t } = useTranslation();
  const [workspace, setWorkspace] = useState(first);
  const [choice, setChoice] = useState(NOTHING);
  const refusal = useMutation({
    mutationFn: () => ok(api.POST('/v1/client-requests/refusal', { body: { request } })).then(leave),
  });

  async function approve() {
    const { every, patterns } = choice;
    if (!every && patterns.length === 0) throw new Refusal(t('consent.chooseOne'));
    if (!every && patterns.length > MOST_PATTERNS)
      throw new Refusal(t('consent.tooMany', { most: MOST_PATTERNS }));
    const params = { path: { workspace: workspace.id } };
    const body = { request, actions: every ? undefined : patterns };
    leave(await ok(api.POST('/v1/workspaces/{workspace}/client-requests/approval', { params, body })));
  }

  return (
    <Form
      submit={t('consent.allow')}
      onSubmit={approve}
      beside={
        <Button variant="default" loading={refusal.isPending} onClick={() => refusal.mutate()}>
          {t('consent.refuse')}
        </Button>
      }
    >
      <NativeSelect
        label={t('consent.workspace')}
        data={me.workspaces.map(({ id, name }) => ({ value: id, label: name }))}
        value={workspace.id}
        onChange={({ target }) => {
          setWorkspace(me.workspaces.find(({ id }) => id === target.value) ?? first);
          setChoice(NOTHING);
        }}
      />
      <WorkspaceContext value={{ me, workspace }}>
        <ActionChoice choice={choice} onChange={setChoice} />
      </WorkspaceContext>
      <Text size="sm" c="dimmed">
        {t('consent.afterwards')}
      </Text>
      <Problem error={refusal.error} />
    </Form>
  );
}
