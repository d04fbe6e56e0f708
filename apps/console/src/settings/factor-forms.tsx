import { Center, Text, TextInput } from '@mantine/core';
import { QRCodeSVG } from 'qrcode.react';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { api, ApiError, ok } from '../api/client';
import { useMe } from '../api/queries';
import { createPasskey } from '../session/passkeys';
import { type Proof, SecondFactorForm } from '../session/second-factor';
import { CodeInput, type Fields, Form, Password } from '../ui/form';
import { Problem, Refusal } from '../ui/loaded';
import { Copyable } from '../ui/verbatim';

export type FactorChange = Proof & { password?: string };

/** Asks for what every change of a factor takes: the password or what stands for it, and then any second factor. */
export function FactorChangeForm({
  send,
  children,
  ...button
}: {
  submit: string;
  danger?: boolean;
  send(body: FactorChange): Promise<unknown>;
  children?: ReactNode;
}) {
  const sso = useMe().data?.sso;
  return (
    <SecondFactorForm
      {...button}
      onSubmit={({ text }, proof) => send({ password: sso ? undefined : text('password'), ...proof })}
    >
      {children}
      {!sso && <Password />}
    </SecondFactorForm>
  );
}

export function NewTotp({ close }: { close(): void }) {
  const { t } = useTranslation();
  const [begun, setBegun] = useState<{ uri: string; secret: string }>();
  const confirm = ({ text }: Fields) =>
    ok(api.POST('/v1/me/totp/confirmation', { body: { code: text('code') } })).then(close);
  return begun ? (
    <Form submit={t('common.done')} onSubmit={confirm}>
      <Text size="sm">{t('security.scan')}</Text>
      <Center>
        <QRCodeSVG value={begun.uri} size={192} marginSize={4} title={t('security.qrCode')} />
      </Center>
      <Copyable text={begun.secret} />
      <CodeInput />
    </Form>
  ) : (
    <FactorChangeForm
      submit={t('common.continue')}
      send={(body) => ok(api.POST('/v1/me/totp', { body })).then(setBegun)}
    />
  );
}

/** Creating the passkey is a step of its own, because its prompt needs a click of its own. */
export function NewPasskey({ close }: { close(): void }) {
  const { t } = useTranslation();
  const [options, setOptions] = useState<object>();
  const [refusal, setRefusal] = useState<Error | null>(null);

  async function enrol(name: string, challenge: object) {
    // Checked first, or the device would keep a passkey that the server then refuses.
    if (!name.trim()) throw new Refusal(t('security.nameIt'), 'name');
    const credential = await createPasskey(challenge);
    try {
      await ok(api.POST('/v1/me/passkeys', { body: { name, credential } }));
      close();
    } catch (error) {
      if (!(error instanceof ApiError && error.code === 'wrong_factor')) throw error;
      // The challenge has expired or is used up, and a new one takes the password again.
      setOptions(undefined);
      setRefusal(error);
    }
  }

  return options ? (
    <Form submit={t('security.createPasskey')} onSubmit={({ text }) => enrol(text('name'), options)}>
      <TextInput
        name="name"
        label={t('common.name')}
        maxLength={80}
        required
        withAsterisk={false}
        autoFocus
      />
    </Form>
  ) : (
    <FactorChangeForm
      submit={t('common.continue')}
      send={(body) => ok(api.POST('/v1/me/passkeys/challenge', { body })).then(setOptions)}
    >
      <Problem error={refusal} />
    </FactorChangeForm>
  );
}
