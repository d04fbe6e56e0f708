import { Text, TextInput } from '@mantine/core';
import type { Me } from '@tokenward/api';
import { useTranslation } from 'react-i18next';
import { useLocation } from 'wouter';
import { api, ok } from '../api/client';
import { queryClient } from '../api/queries';
import { useWorkspace } from '../shell/workspace';
import { Dialog, type Fields, Form } from '../ui/form';
import { Refusal } from '../ui/loaded';
import { leftToRight } from '../ui/verbatim';

export function RenameWorkspace() {
  const { t } = useTranslation();
  const { workspace, path } = useWorkspace();
  const rename = ({ text }: Fields) =>
    ok(api.PUT('/v1/workspaces/{workspace}', { params: { path }, body: { name: text('name') } }));
  return (
    <Dialog label={t('workspace.rename')}>
      {(close) => (
        <Form submit={t('workspace.rename')} onSubmit={(fields) => rename(fields).then(close)}>
          <TextInput
            name="name"
            label={t('common.name')}
            defaultValue={workspace.name}
            required
            data-autofocus
          />
        </Form>
      )}
    </Dialog>
  );
}

export function DeleteWorkspace() {
  const { t } = useTranslation();
  const [, navigate] = useLocation();
  const { workspace, path } = useWorkspace();
  const label = t('workspace.typeId', { id: leftToRight(workspace.id) });
  async function remove({ text }: Fields) {
    const confirm = text('confirm').trim();
    if (confirm !== workspace.id) throw new Refusal(t('workspace.otherId'), 'confirm');
    await ok(api.DELETE('/v1/workspaces/{workspace}', { params: { path, query: { confirm } } }));
    // First, or the start page could lead straight back here.
    queryClient.setQueryData<Me>(
      ['me'],
      (me) => me && { ...me, workspaces: me.workspaces.filter(({ id }) => id !== confirm) },
    );
    navigate('~/');
  }
  return (
    <Dialog label={t('workspace.delete')}>
      {() => (
        <Form submit={t('workspace.delete')} danger onSubmit={remove}>
          <Text size="sm">{t('workspace.deleteQuestion', { name: workspace.name })}</Text>
          <TextInput
            name="confirm"
            label={label}
            dir="ltr"
            autoCapitalize="none"
            autoComplete="off"
            spellCheck={false}
            required
            data-autofocus
          />
        </Form>
      )}
    </Dialog>
  );
}
