import { Alert, Badge, Center, Text, TextInput } from '@mantine/core';
import { type PublicKeyCredentialCreationOptionsJSON, startRegistration } from '@simplewebauthn/browser';
import { useQuery } from '@tanstack/react-query';
import { QRCodeSVG } from 'qrcode.react';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { api, ok } from '../api/client';
import { CodeInput } from '../inbox/answer-form';
import { Confirm, Dialog, type Fields, Form, Password } from '../ui/form';
import { Empty, Loaded } from '../ui/loaded';
import { Row, Section } from '../ui/page';
import { Time } from '../ui/time';
import { Copyable } from '../ui/verbatim';

const withPassword = ({ text }: Fields) => ({ password: text('password') });

export function Security() {
  const { t } = useTranslation();
  const factors = useQuery({ queryKey: ['factors'], queryFn: () => ok(api.GET('/v1/me/factors')) });
  return (
    <>
      <PasswordSection />
      <Loaded query={factors}>
        {({ totp, passkeys }) => (
          <>
            <Section
              title={t('security.totp')}
              lead={t('security.totpLead')}
              actions={
                totp ? (
                  <>
                    <Badge color="green">{t('security.enrolled')}</Badge>
                    <Removal
                      onConfirm={(fields) =>
                        ok(api.POST('/v1/me/totp/removal', { body: withPassword(fields) }))
                      }
                    />
                  </>
                ) : (
                  <Dialog label={t('security.addTotp')}>{(close) => <NewTotp close={close} />}</Dialog>
                )
              }
            />
            <Section
              title={t('security.passkeys')}
              lead={t('security.passkeysLead')}
              actions={
                <Dialog label={t('security.addPasskey')}>{(close) => <NewPasskey close={close} />}</Dialog>
              }
            >
              {passkeys.length === 0 ? (
                <Empty>{t('security.noPasskeys')}</Empty>
              ) : (
                <ul className="rows">
                  {passkeys.map(({ id, name, created_at }) => (
                    <Row key={id} title={<bdi>{name}</bdi>} detail={<Time at={created_at} />}>
                      <Removal
                        onConfirm={(fields) =>
                          ok(api.POST('/v1/me/passkeys/removal', { body: { id, ...withPassword(fields) } }))
                        }
                      />
                    </Row>
                  ))}
                </ul>
              )}
            </Section>
          </>
        )}
      </Loaded>
    </>
  );
}

function PasswordSection() {
  const { t } = useTranslation();
  const [changed, setChanged] = useState(false);
  const change = (fields: Fields) =>
    ok(
      api.PUT('/v1/me/password', {
        body: { ...withPassword(fields), new_password: fields.text('new_password') },
      }),
    );
  const dialog = (
    <Dialog label={t('security.changePassword')}>
      {(close) => (
        <Form
          submit={t('security.changePassword')}
          onSubmit={(fields) => change(fields).then(() => (setChanged(true), close()))}
        >
          <Password label={t('security.currentPassword')} />
          <Password name="new_password" label={t('security.newPassword')} fresh />
        </Form>
      )}
    </Dialog>
  );
  return (
    <Section title={t('common.password')} lead={t('security.passwordLead')} actions={dialog}>
      {changed && <Alert color="green" title={t('security.passwordChanged')} />}
    </Section>
  );
}

function Removal({ onConfirm }: { onConfirm(fields: Fields): Promise<unknown> }) {
  const { t } = useTranslation();
  return (
    <Confirm label={t('common.remove')} question={t('security.removeQuestion')} onConfirm={onConfirm}>
      <Password />
    </Confirm>
  );
}

function NewTotp({ close }: { close(): void }) {
  const { t } = useTranslation();
  const [begun, setBegun] = useState<{ uri: string; secret: string }>();
  return begun ? (
    <Form
      key="confirm"
      submit={t('common.done')}
      onSubmit={({ text }) =>
        ok(api.POST('/v1/me/totp/confirmation', { body: { code: text('code') } })).then(close)
      }
    >
      <Text size="sm">{t('security.scan')}</Text>
      <Center>
        <QRCodeSVG value={begun.uri} size={192} marginSize={4} title={t('security.qrCode')} />
      </Center>
      <Copyable text={begun.secret} />
      <CodeInput />
    </Form>
  ) : (
    <Form
      submit={t('common.continue')}
      onSubmit={(fields) => ok(api.POST('/v1/me/totp', { body: withPassword(fields) })).then(setBegun)}
    >
      <Password />
    </Form>
  );
}

function NewPasskey({ close }: { close(): void }) {
  const { t } = useTranslation();
  async function enrol(fields: Fields) {
    const options = await ok(api.POST('/v1/me/passkeys/challenge', { body: withPassword(fields) }));
    const credential = await startRegistration({
      optionsJSON: options as unknown as PublicKeyCredentialCreationOptionsJSON,
    });
    await ok(
      api.POST('/v1/me/passkeys', { body: { name: fields.text('name'), credential: { ...credential } } }),
    );
    close();
  }
  return (
    <Form submit={t('common.continue')} onSubmit={enrol}>
      <TextInput
        name="name"
        label={t('common.name')}
        maxLength={80}
        required
        withAsterisk={false}
        data-autofocus
      />
      <Password />
    </Form>
  );
}
