import { Alert, Anchor, Stack, Text } from '@mantine/core';
import type { Connection, Member } from '@tokenward/api';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { ConnectionRows, useConnections } from '../accounts/connection-list';
import { Forgotten } from '../accounts/forgotten';
import { api, ok } from '../api/client';
import { useWorkspace } from '../shell/workspace';
import { useAttention } from '../ui/focus';
import { Dialog, Form } from '../ui/form';
import { Loaded } from '../ui/loaded';
import { More } from '../ui/paging';
import { leftToRight, Verbatim } from '../ui/verbatim';

export interface Removed {
  email: string;
  /** The shared connections that they had made, which stay. */
  shared: Connection[];
  forgotten: Connection[];
  without_approvers: string[];
}

export function Removal({
  member: { id, email },
  onRemoved,
}: {
  member: Member;
  onRemoved(removed: Removed): void;
}) {
  const { t } = useTranslation();
  const params = { path: { ...useWorkspace().path, id } };
  async function remove() {
    const departure = await ok(api.DELETE('/v1/workspaces/{workspace}/people/{id}', { params }));
    onRemoved({ email, ...departure });
  }
  return (
    <Dialog label={t('common.remove')}>
      {(close) => (
        <Form submit={t('common.remove')} danger onSubmit={() => remove().then(close)}>
          <Text size="sm">{t('people.removeQuestion', { email: leftToRight(email) })}</Text>
          <SharedBy person={id} />
        </Form>
      )}
    </Dialog>
  );
}

function SharedBy({ person }: { person: string }) {
  const connections = useConnections({ person, mode: 'shared' });
  return (
    <>
      <Loaded query={connections}>{(shared) => <LeftBehind shared={shared} />}</Loaded>
      <More query={connections} />
    </>
  );
}

function LeftBehind({ shared }: { shared: Connection[] }) {
  const { t } = useTranslation();
  return (
    <Stack gap="xs">
      <Text size="sm">{t(shared.length > 0 ? 'removal.shared' : 'removal.noShared')}</Text>
      {shared.length > 0 && <ConnectionRows connections={shared} />}
    </Stack>
  );
}

function WithoutApprovers({ assistants }: { assistants: string[] }) {
  const { t } = useTranslation();
  if (assistants.length === 0) return null;
  return (
    <Stack gap="xs" align="start">
      <Text size="sm" fw={600}>
        {t('removal.withoutApprovers')}
      </Text>
      {assistants.map((id) => (
        <Anchor key={id} component={Link} to={`/assistants/${id}`} size="sm" underline="always">
          <Verbatim>{id}</Verbatim>
        </Anchor>
      ))}
    </Stack>
  );
}

export function RemovedNotice({ removed }: { removed: Removed }) {
  const { t } = useTranslation();
  return (
    <Alert
      ref={useAttention(removed)}
      tabIndex={-1}
      color="gray"
      title={t('removal.done', { email: leftToRight(removed.email) })}
    >
      <Stack>
        <WithoutApprovers assistants={removed.without_approvers} />
        <Forgotten connections={removed.forgotten} />
        <LeftBehind shared={removed.shared} />
      </Stack>
    </Alert>
  );
}
