import { Badge, Button, Group, Stack, Text } from '@mantine/core';
import { keepPreviousData, useInfiniteQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { api, ApiError, ok } from '../api/client';
import { useWorkspace } from '../shell/workspace';
import { Confirm, Dialog, Form } from '../ui/form';
import { Loaded, Problem, Refusal } from '../ui/loaded';
import { Row, Section } from '../ui/page';
import { More, PAGE, paged } from '../ui/paging';
import { SearchField } from '../ui/search';
import { useTime } from '../ui/time';
import { Copyable } from '../ui/verbatim';
import { Removal, type Removed, RemovedNotice } from './removal';
import { type Role, RoleChange, RoleChoice } from './roles';
import { SsoDomains } from './single-sign-on';

export function People() {
  const { t } = useTranslation();
  const { path, isOwner } = useWorkspace();
  const [q, setQ] = useState('');
  const [removed, setRemoved] = useState<Removed>();
  const people = useInfiniteQuery({
    ...paged((cursor) =>
      ok(
        api.GET('/v1/workspaces/{workspace}/people', {
          params: { path, query: { ...PAGE, q: q || undefined, cursor } },
        }),
      ),
    ),
    queryKey: ['people', path, q],
    placeholderData: keepPreviousData,
  });
  const invite = (
    <Dialog label={t('people.invite')} button={{ variant: 'filled' }}>
      {(close) => <Invite close={close} />}
    </Dialog>
  );
  return (
    <>
      <Section title={t('people.title')} lead={t('people.lead')} actions={isOwner && invite}>
        {removed && <RemovedNotice removed={removed} />}
        <Group>
          <SearchField onSearch={setQ} />
        </Group>
        <Loaded query={people} empty={t('search.nothing')}>
          {(items) => (
            <ul className="rows">
              {items.map((member) => (
                <Row
                  key={member.id}
                  title={
                    <>
                      <bdi dir="ltr">{member.email}</bdi>
                      <Badge color="gray">{t(`people.${member.role}`)}</Badge>
                    </>
                  }
                >
                  {isOwner && (
                    <>
                      <RoleChange member={member} />
                      <Removal member={member} onRemoved={setRemoved} />
                    </>
                  )}
                </Row>
              ))}
            </ul>
          )}
        </Loaded>
        <More query={people} />
      </Section>
      {isOwner && <SsoDomains />}
      {isOwner && <Invitations />}
    </>
  );
}

function Invite({ close }: { close(): void }) {
  const { t } = useTranslation();
  const { path } = useWorkspace();
  const [url, setUrl] = useState<string>();
  const [role, setRole] = useState<Role>('user');
  const invite = async () =>
    setUrl(
      (await ok(api.POST('/v1/workspaces/{workspace}/invitations', { params: { path }, body: { role } })))
        .url,
    );
  return url ? (
    <Stack>
      <Text size="sm">{t('people.link')}</Text>
      <Copyable text={url} />
      <Button onClick={close}>{t('common.done')}</Button>
    </Stack>
  ) : (
    <Form submit={t('people.makeLink')} onSubmit={invite}>
      <RoleChoice role={role} onChange={setRole} />
    </Form>
  );
}

function Invitations() {
  const { t } = useTranslation();
  const { path } = useWorkspace();
  const time = useTime();
  const open = useInfiniteQuery({
    ...paged((cursor) =>
      ok(api.GET('/v1/workspaces/{workspace}/invitations', { params: { path, query: { ...PAGE, cursor } } })),
    ),
    queryKey: ['invitations', path],
  });
  // Kept here, because the invitation's row is gone by the time that this is shown.
  const [tooLate, setTooLate] = useState<Error | null>(null);
  async function withdraw(invitation: string) {
    setTooLate(null);
    const params = { path: { ...path, invitation } };
    try {
      await ok(api.DELETE('/v1/workspaces/{workspace}/invitations/{invitation}', { params }));
    } catch (error) {
      if (!(error instanceof ApiError && error.code === 'not_found')) throw error;
      // First, so that the dialog goes with its row and does not take the focus back.
      await open.refetch();
      setTooLate(new Refusal(t('people.notWithdrawn')));
    }
  }
  return (
    <Section title={t('people.invitations')}>
      <Problem error={tooLate} />
      <Loaded query={open} empty={t('people.noInvitations')}>
        {(items) => (
          <ul className="rows">
            {items.map(({ id, role, expires_at }) => (
              <Row
                key={id}
                title={t(`people.${role}`)}
                detail={t('common.expires', { time: time(expires_at) })}
              >
                <Confirm
                  label={t('people.withdraw')}
                  question={t('people.withdrawQuestion')}
                  onConfirm={() => withdraw(id)}
                />
              </Row>
            ))}
          </ul>
        )}
      </Loaded>
      <More query={open} />
    </Section>
  );
}
