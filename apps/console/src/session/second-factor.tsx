import { Button, Divider, Stack, Text } from '@mantine/core';
import type { SignIn } from '@tokenward/api';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { ApiError } from '../api/client';
import { CodeInput, type Fields, Form } from '../ui/form';
import { assertPasskey } from './passkeys';

export type Proof = Pick<SignIn, 'code' | 'assertion'>;

interface Props {
  submit: string;
  danger?: boolean;
  /** Called with no proof, and again with one if the answer is `factor_required`. */
  onSubmit(fields: Fields, proof: Proof): Promise<unknown>;
  children: ReactNode;
}

/** What was typed in the first step, and the factors that the server will take with it. */
interface Challenge {
  fields: Fields;
  takesCode: boolean;
  passkeyOptions?: object;
}

/** A form whose request may also need a code or a passkey, which it then asks for. */
export function SecondFactorForm({ onSubmit, children, ...button }: Props) {
  const { t } = useTranslation();
  const [challenge, setChallenge] = useState<Challenge>();

  async function begin(fields: Fields) {
    try {
      await onSubmit(fields, {});
    } catch (error) {
      if (!(error instanceof ApiError && error.code === 'factor_required')) throw error;
      const { factors = [], passkey_options } = error.problem;
      setChallenge({ fields, takesCode: factors.includes('totp'), passkeyOptions: passkey_options });
    }
  }

  async function provePasskey(fields: Fields, options: object) {
    const assertion = await assertPasskey(options);
    try {
      await onSubmit(fields, { assertion });
    } catch (error) {
      // That used up the challenge. The next one is fetched now, so that the next click can prompt at once.
      await begin(fields);
      throw error;
    }
  }

  if (!challenge) {
    return (
      <Form {...button} onSubmit={begin}>
        {children}
      </Form>
    );
  }
  const { fields, takesCode, passkeyOptions } = challenge;
  return (
    <Stack>
      <Text size="sm" role="status">
        {t('session.secondFactor')}
      </Text>
      {takesCode && (
        <Form {...button} onSubmit={({ text }) => onSubmit(fields, { code: text('code') })}>
          <CodeInput autoFocus />
        </Form>
      )}
      {takesCode && passkeyOptions && <Divider label={t('common.or')} />}
      {passkeyOptions && (
        <Form
          submit={t('session.usePasskey')}
          danger={button.danger}
          autoFocus={!takesCode}
          onSubmit={() => provePasskey(fields, passkeyOptions)}
        />
      )}
      <Button variant="default" onClick={() => setChallenge(undefined)}>
        {t('common.back')}
      </Button>
    </Stack>
  );
}
