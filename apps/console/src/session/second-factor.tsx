import { Button, Divider, Stack, Text } from '@mantine/core';
import type { NewRule } from '@tokenward/api';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { api, ApiError, ok } from '../api/client';
import { CodeInput, type Fields, Form } from '../ui/form';
import { assertPasskey } from './passkeys';
import { useProviderWindow } from './provider-window';

export type Proof = Pick<NewRule, 'sign_in' | 'code' | 'assertion'>;

interface Submit {
  submit: string;
  danger?: boolean;
}

interface Props extends Submit {
  /** Called with no proof, and again with one if the answer is `factor_required`. */
  onSubmit(fields: Fields, proof: Proof): Promise<unknown>;
  children: ReactNode;
}

/** The factors of which the server wants one, and what it has been given so far. */
interface Challenge {
  factors: string[];
  passkeyOptions?: object;
  given: Proof;
}

export function challengeOf(error: unknown, given: Proof = {}): Challenge | undefined {
  if (!(error instanceof ApiError && error.code === 'factor_required')) return undefined;
  return { factors: error.problem.factors ?? [], passkeyOptions: error.problem.passkey_options, given };
}

/** A form whose request may also need a fresh sign-in, a code or a passkey, which it then asks for. */
export function SecondFactorForm({ onSubmit, children, ...button }: Props) {
  const { t } = useTranslation();
  const [begun, setBegun] = useState<{ fields: Fields; challenge: Challenge }>();

  async function begin(fields: Fields) {
    try {
      await onSubmit(fields, {});
    } catch (error) {
      const challenge = challengeOf(error);
      if (!challenge) throw error;
      setBegun({ fields, challenge });
    }
  }

  return begun ? (
    <Stack>
      <FactorPrompt {...button} first={begun.challenge} send={(proof) => onSubmit(begun.fields, proof)} />
      <Button variant="default" onClick={() => setBegun(undefined)}>
        {t('common.back')}
      </Button>
    </Stack>
  ) : (
    <Form {...button} onSubmit={begin}>
      {children}
    </Form>
  );
}

/** Asks for one factor after another, until `send` has all that it needs. */
export function FactorPrompt({
  first,
  send,
  ...button
}: Submit & { first: Challenge; send(proof: Proof): Promise<unknown> }) {
  const { t } = useTranslation();
  const [{ factors, passkeyOptions, given }, setChallenge] = useState(first);
  const { signInAgain, dialog } = useProviderWindow();
  const [takesSignIn, takesCode] = [factors.includes('sign_in'), factors.includes('totp')];

  async function prove(more: Proof) {
    const proof = { ...given, ...more };
    try {
      await send(proof);
    } catch (error) {
      const next = challengeOf(error, proof);
      if (!next) throw error;
      setChallenge(next);
    }
  }

  async function provePasskey(options: object) {
    const assertion = await assertPasskey(options);
    try {
      await prove({ assertion });
    } catch (error) {
      // That used up the challenge. The next one is fetched now, so that the next click can prompt at once.
      await prove({});
      throw error;
    }
  }

  return (
    <Stack>
      <Text size="sm" role="status">
        {t(takesSignIn ? 'sso.confirmYou' : 'session.secondFactor')}
      </Text>
      {takesSignIn && (
        <Form
          submit={t('sso.again')}
          danger={button.danger}
          autoFocus={!takesCode}
          onSubmit={async () => prove(await signInAgain(await ok(api.POST('/v1/me/sign-in'))))}
        />
      )}
      {takesSignIn && factors.length > 1 && <Divider label={t('common.or')} />}
      {takesCode && (
        <Form {...button} onSubmit={({ text }) => prove({ code: text('code') })}>
          <CodeInput autoFocus />
        </Form>
      )}
      {takesCode && passkeyOptions && <Divider label={t('common.or')} />}
      {passkeyOptions && (
        <Form
          submit={t('session.usePasskey')}
          danger={button.danger}
          autoFocus={factors.length === 1}
          onSubmit={() => provePasskey(passkeyOptions)}
        />
      )}
      {dialog}
    </Stack>
  );
}
