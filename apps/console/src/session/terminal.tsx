import { Alert, Text, TextInput } from '@mantine/core';
import type { Me, TerminalRequest } from '@tokenward/api';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { api, ok } from '../api/client';
import { FactorChangeForm } from '../settings/factor-forms';
import { type Fields, Form } from '../ui/form';
import { leftToRight } from '../ui/verbatim';
import { Warning } from '../ui/warning';
import { AuthLayout } from './auth-layout';

export const TERMINAL_PATH = '/terminal';

/** Where a person lets the command line sign in as them. */
export function Terminal({ me }: { me: Me }) {
  const { t } = useTranslation();
  const [request, setRequest] = useState<TerminalRequest & { user_code: string }>();
  const [confirmed, setConfirmed] = useState(false);

  async function check({ text }: Fields) {
    const body = { user_code: text('user_code') };
    setRequest({ ...body, ...(await ok(api.POST('/v1/terminal-sign-ins/check', { body }))) });
  }

  return (
    <AuthLayout title={t('terminal.title')} lead={t('terminal.lead', { email: leftToRight(me.email) })}>
      {confirmed ? (
        <Alert color="green" title={t('terminal.done')} />
      ) : request ? (
        <FactorChangeForm
          submit={t('terminal.allow')}
          send={async (proof) => {
            const body = { user_code: request.user_code, ...proof };
            await ok(api.POST('/v1/terminal-sign-ins/confirmation', { body }));
            setConfirmed(true);
          }}
        >
          <Text size="sm">
            {t(request.stored ? 'terminal.stored' : 'terminal.session', {
              address: leftToRight(request.address),
            })}
          </Text>
          <Warning title={t('terminal.warning')} />
        </FactorChangeForm>
      ) : (
        <Form submit={t('common.continue')} onSubmit={check}>
          <TextInput
            name="user_code"
            label={t('terminal.code')}
            autoComplete="off"
            dir="ltr"
            autoFocus
            required
            withAsterisk={false}
          />
        </Form>
      )}
    </AuthLayout>
  );
}
