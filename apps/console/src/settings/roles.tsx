import { Radio, Stack, Text } from '@mantine/core';
import type { Member } from '@tokenward/api';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { api, ok } from '../api/client';
import { useWorkspace } from '../shell/workspace';
import { Dialog, Form } from '../ui/form';
import { leftToRight } from '../ui/verbatim';

export type Role = Member['role'];
const ROLES: Role[] = ['user', 'member', 'owner'];

export function RoleChoice({ role, onChange }: { role: Role; onChange(role: Role): void }) {
  const { t } = useTranslation();
  return (
    <Radio.Group
      name="role"
      label={t('people.role')}
      value={role}
      onChange={(next) => onChange(next as Role)}
    >
      <Stack gap="xs" mt="xs">
        {ROLES.map((value) => (
          <Radio
            key={value}
            value={value}
            label={t(`people.${value}`)}
            description={t(`people.${value}Can`)}
          />
        ))}
      </Stack>
    </Radio.Group>
  );
}

export function RoleChange({ member }: { member: Member }) {
  const { t } = useTranslation();
  return (
    // If someone else changes the role meanwhile, an open question closes.
    <Dialog key={member.role} label={t('roles.change')} title={leftToRight(member.email)}>
      {(close) => <RoleForm member={member} close={close} />}
    </Dialog>
  );
}

function RoleForm({ member: { id, email, role: current }, close }: { member: Member; close(): void }) {
  const { t } = useTranslation();
  const { me, path } = useWorkspace();
  const [role, setRole] = useState(current);
  const params = { path: { ...path, id } };
  const save = () =>
    ok(api.PUT('/v1/workspaces/{workspace}/people/{id}', { params, body: { role } })).then(close);
  const whose = role === 'owner' ? 'owner' : id === me.id ? 'self' : 'member';
  return (
    <Form submit={t('roles.change')} disabled={role === current} onSubmit={save}>
      <RoleChoice role={role} onChange={setRole} />
      {(role === 'owner') !== (current === 'owner') && (
        <Text size="sm" fw={600}>
          {t(`people.makeQuestion.${whose}`, { email: leftToRight(email) })}
        </Text>
      )}
    </Form>
  );
}
