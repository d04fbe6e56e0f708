import { Text, TextInput } from '@mantine/core';
import { useTranslation } from 'react-i18next';
import { useLocation } from 'wouter';
import { api, ok } from '../api/client';
import { useWorkspace } from '../shell/workspace';
import { Dialog, type Fields, Form } from '../ui/form';
import { Refusal } from '../ui/loaded';
import { installPage } from './alias';

/** Asks for another id, and leads to the review of this version under it. */
export function InstallAgain({ digest }: { digest: string }) {
  const { t } = useTranslation();
  const [, navigate] = useLocation();
  const path = { ...useWorkspace().path, digest };
  async function review({ text }: Fields) {
    const as = text('as').trim();
    const { installed } = await ok(
      api.GET('/v1/workspaces/{workspace}/reviews/{digest}', { params: { path, query: { as } } }),
    );
    if (installed) throw new Refusal(t('again.taken'), 'as');
    navigate(installPage({ digest, as }));
  }
  return (
    <Dialog label={t('again.open')}>
      {(close) => (
        <Form submit={t('install.review')} onSubmit={(fields) => review(fields).then(close)}>
          <Text size="sm">{t('again.lead')}</Text>
          <TextInput
            name="as"
            label={t('operation.id')}
            description={t('again.idHelp')}
            dir="ltr"
            autoCapitalize="none"
            spellCheck={false}
            required
            data-autofocus
          />
        </Form>
      )}
    </Dialog>
  );
}
