import { Alert, Badge, Text } from '@mantine/core';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { api, ok } from '../api/client';
import { useFactors } from '../session/factors';
import { useWorkspace } from '../shell/workspace';
import { Confirm, Dialog, type Fields, Form, Password } from '../ui/form';
import { Empty, Loaded } from '../ui/loaded';
import { Row, Section } from '../ui/page';
import { Time } from '../ui/time';
import { type FactorChange, FactorChangeForm, NewPasskey, NewTotp } from './factor-forms';
import { SsoSection } from './single-sign-on';

export function Security() {
  const { t } = useTranslation();
  const [{ me }, factors] = [useWorkspace(), useFactors()];
  return (
    <>
      {!me.sso && <PasswordSection />}
      <SsoSection />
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
                    <Removal remove={(body) => ok(api.POST('/v1/me/totp/removal', { body }))} />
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
                        remove={(body) => ok(api.POST('/v1/me/passkeys/removal', { body: { id, ...body } }))}
                      />
                    </Row>
                  ))}
                </ul>
              )}
            </Section>
          </>
        )}
      </Loaded>
      <Section
        title={t('sso.elsewhere')}
        actions={
          <Confirm
            label={t('sso.signOutElsewhere')}
            question={t('sso.signOutQuestion')}
            onConfirm={() => ok(api.DELETE('/v1/sessions/others'))}
          />
        }
      />
    </>
  );
}

function PasswordSection() {
  const { t } = useTranslation();
  const [changed, setChanged] = useState(false);
  const change = ({ text }: Fields) =>
    ok(
      api.PUT('/v1/me/password', {
        body: { password: text('password'), new_password: text('new_password') },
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

function Removal({ remove }: { remove(body: FactorChange): Promise<unknown> }) {
  const { t } = useTranslation();
  return (
    <Dialog label={t('common.remove')}>
      {(close) => (
        <FactorChangeForm submit={t('common.remove')} danger send={(body) => remove(body).then(close)}>
          <Text size="sm">{t('security.removeQuestion')}</Text>
        </FactorChangeForm>
      )}
    </Dialog>
  );
}
