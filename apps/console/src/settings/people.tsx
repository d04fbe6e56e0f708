import { Badge, Button, NativeSelect, Radio, Stack, Text } from '@mantine/core';
import { useMutation, useQuery } from '@tanstack/react-query';
import type { Workspace } from '@tokenward/api';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { api, ok } from '../api/client';
import { usePeople } from '../api/queries';
import { useWorkspace } from '../shell/workspace';
import { Confirm, Dialog, Form } from '../ui/form';
import { Loaded, Problem } from '../ui/loaded';
import { Row, Section } from '../ui/page';
import { useTime } from '../ui/time';
import { Copyable } from '../ui/verbatim';

type Role = Workspace['role'];
const ROLES: Role[] = ['member', 'owner'];

export function People() {
  const { t } = useTranslation();
  const { path, workspace } = useWorkspace();
  const manages = workspace.role === 'owner';
  const of = (id: string) => ({ path: { ...path, id } });
  const remove = (id: string) => ok(api.DELETE('/v1/workspaces/{workspace}/people/{id}', { params: of(id) }));
  const change = useMutation({
    mutationFn: ({ id, role }: { id: string; role: Role }) =>
      ok(api.PUT('/v1/workspaces/{workspace}/people/{id}', { params: of(id), body: { role } })),
  });
  const invite = (
    <Dialog label={t('people.invite')} button={{ variant: 'filled' }}>
      {(close) => <Invite close={close} />}
    </Dialog>
  );
  return (
    <>
      <Section title={t('people.title')} lead={t('people.lead')} actions={manages && invite}>
        <Problem error={change.error} />
        <Loaded query={usePeople()}>
          {(people) => (
            <ul className="rows">
              {people.map(({ id, email, role }) => (
                <Row key={id} title={<bdi>{email}</bdi>}>
                  {manages ? (
                    <>
                      <NativeSelect
                        size="xs"
                        aria-label={t('people.roleOf', { email })}
                        value={role}
                        data={ROLES.map((value) => ({ value, label: t(`people.${value}`) }))}
                        onChange={({ target }) => change.mutate({ id, role: target.value as Role })}
                      />
                      <Confirm
                        label={t('common.remove')}
                        question={t('people.removeQuestion', { email })}
                        onConfirm={() => remove(id)}
                      />
                    </>
                  ) : (
                    <Badge color="gray">{t(`people.${role}`)}</Badge>
                  )}
                </Row>
              ))}
            </ul>
          )}
        </Loaded>
      </Section>
      {manages && <Invitations />}
    </>
  );
}

function Invite({ close }: { close(): void }) {
  const { t } = useTranslation();
  const { path } = useWorkspace();
  const [url, setUrl] = useState<string>();
  const invite = async (role: Role) =>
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
    <Form submit={t('people.makeLink')} onSubmit={({ text }) => invite(text('role') as Role)}>
      <Radio.Group name="role" label={t('people.role')} defaultValue="member">
        <Stack gap="xs" mt="xs">
          {ROLES.map((role) => (
            <Radio key={role} value={role} label={t(`people.${role}`)} description={t(`people.${role}Can`)} />
          ))}
        </Stack>
      </Radio.Group>
    </Form>
  );
}

function Invitations() {
  const { t } = useTranslation();
  const { path } = useWorkspace();
  const time = useTime();
  const open = useQuery({
    queryKey: ['invitations', path],
    queryFn: async () =>
      (await ok(api.GET('/v1/workspaces/{workspace}/invitations', { params: { path } }))).items,
  });
  const withdraw = (invitation: string) =>
    ok(
      api.DELETE('/v1/workspaces/{workspace}/invitations/{invitation}', {
        params: { path: { ...path, invitation } },
      }),
    );
  return (
    <Section title={t('people.invitations')}>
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
    </Section>
  );
}
