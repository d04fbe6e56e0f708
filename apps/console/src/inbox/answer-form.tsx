import {
  Anchor,
  Button,
  Checkbox,
  NativeSelect,
  PasswordInput,
  Radio,
  Stack,
  Text,
  Textarea,
  TextInput,
} from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import type { Request } from '@tokenward/api';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { api, ApiError, ok } from '../api/client';
import { useFactors } from '../session/factors';
import { assertPasskey } from '../session/passkeys';
import { useProviderWindow } from '../session/provider-window';
import { useWorkspace } from '../shell/workspace';
import { CodeInput, type Fields, Form, Password } from '../ui/form';
import { Problem, Refusal } from '../ui/loaded';
import { Facts } from '../ui/page';
import { spelledOut, Verbatim } from '../ui/verbatim';
import { type Answer, useAnswering } from './answering';
import { Words } from './words';

interface Props {
  id: string;
  request: Request;
  /** Goes with an answer, and not with a denial. */
  more?: Answer;
  /** In place of the button that denies at once. */
  deny?: ReactNode;
  /** The fields that `more` comes from. */
  children?: ReactNode;
}

/** The control for each of the eleven kinds of request, with the buttons that answer and deny. */
export function AnswerForm({ id, request, more, deny, children }: Props) {
  const { t } = useTranslation();
  const { me, path } = useWorkspace();
  const params = { path: { ...path, id } };
  const { respond, held } = useAnswering();
  const denial = useMutation({ mutationFn: () => respond({ deny: true }) });
  const { signInAgain, dialog } = useProviderWindow();
  const lacksPassword = me.sso && request.kind === 'auth:password';
  const hasPasskey = Boolean(useFactors(lacksPassword).data?.passkeys.length);
  const [standIn, setStandIn] = useState('auth:passkey');
  const kind = lacksPassword ? (hasPasskey ? standIn : 'sign_in') : request.kind;

  async function answerFrom({ text, all }: Fields): Promise<Answer> {
    switch (kind) {
      case 'approval':
        return { value: true };
      case 'sign_in':
        return signInAgain(
          await ok(api.POST('/v1/workspaces/{workspace}/operations/{id}/sign-in', { params })),
        );
      case 'auth:password':
        return { password: text('password') };
      case 'auth:totp':
        return { code: text('code') };
      case 'auth:passkey': {
        const options = await ok(
          api.POST('/v1/workspaces/{workspace}/operations/{id}/challenge', { params }),
        );
        return { assertion: await assertPasskey(options) };
      }
      case 'input:choices':
        return { value: all('value') };
      case 'input:password':
        return { value: text('value').trim() };
      default:
        return { value: text('value') };
    }
  }

  async function send(fields: Fields): Promise<void> {
    denial.reset();
    const answer = await answerFrom(fields);
    try {
      await respond({ ...answer, ...more });
    } catch (error) {
      if (!(error instanceof ApiError && error.code === 'wrong_factor')) throw error;
      throw new Refusal(t('problem.wrong_factor'), answer.code ? 'code' : 'password');
    }
  }

  return (
    <Form
      submit={t(
        kind === 'sign_in'
          ? 'sso.approve'
          : kind === 'auth:passkey'
            ? 'request.approveWithPasskey'
            : request.kind.startsWith('input:')
              ? 'request.send'
              : 'request.approve',
      )}
      disabled={held}
      onSubmit={send}
      beside={
        deny ?? (
          <Button
            variant="default"
            loading={denial.isPending}
            disabled={held && !denial.isPending}
            onClick={() => denial.mutate()}
          >
            {t('request.deny')}
          </Button>
        )
      }
    >
      {children}
      {!lacksPassword && <Control request={request} />}
      {lacksPassword && hasPasskey && (
        <Radio.Group label={t('sso.confirmYou')} value={standIn} onChange={setStandIn}>
          <Stack gap="xs" mt="xs">
            <Radio value="auth:passkey" label={t('session.usePasskey')} />
            <Radio value="sign_in" label={t('sso.again')} />
          </Stack>
        </Radio.Group>
      )}
      {dialog}
      <Problem error={denial.error} />
    </Form>
  );
}

function Control({ request }: { request: Request }) {
  const { t } = useTranslation();
  const { required, options = [], destination, untranslated } = request;
  const label = <Words of={request}>{request.label}</Words>;
  const plain = (text: string) => (untranslated ? spelledOut(text) : text);
  const typed = {
    name: 'value',
    label,
    required,
    placeholder: request.placeholder ? plain(request.placeholder) : undefined,
    minLength: request.min_length,
    // No `maxLength`: it would cut a pasted answer short without a word. The server names the bound.
  };
  // The label is the creator's wording; the value is what the Action gets, so both show.
  const described = options.map(({ value, label, description }) => ({
    value,
    label: <Words of={request}>{label}</Words>,
    description: (
      <>
        <Words of={request}>{description}</Words> <Verbatim>{value}</Verbatim>
      </>
    ),
  }));
  switch (request.kind) {
    case 'approval':
    case 'auth:passkey':
      return null;
    case 'auth:password':
      return <Password label={t('request.yourPassword')} />;
    case 'auth:totp':
      return <CodeInput />;
    case 'input:text':
      return <TextInput {...typed} />;
    case 'input:phone':
      return <TextInput {...typed} type="tel" />;
    case 'input:textarea':
      return <Textarea {...typed} rows={4} resize="vertical" />;
    case 'input:password':
      return (
        <Stack gap={4}>
          {/* Browsers ignore "off", and would fill in the person's Tokenward password. */}
          <PasswordInput
            {...typed}
            required
            autoComplete="new-password"
            description={destination?.description}
          />
          <Text size="xs" c="dimmed">
            {t('request.storedInput', { host: destination?.host })}{' '}
            {destination?.help_url && (
              <Anchor href={destination.help_url} target="_blank" rel="noreferrer" inherit underline="always">
                {new URL(destination.help_url).host}
              </Anchor>
            )}
          </Text>
        </Stack>
      );
    case 'input:select':
      return (
        <>
          <NativeSelect
            name="value"
            label={label}
            required={required}
            data={[
              { value: '', label: '' },
              ...options.map(({ value, label }) => ({
                value,
                label: `${plain(label)} (${spelledOut(value)})`,
              })),
            ]}
          />
          {/* A browser's own list has no room for these. */}
          <Facts
            facts={options.map(({ label, description }) => [
              <Words of={request}>{label}</Words>,
              description && <Words of={request}>{description}</Words>,
            ])}
          />
        </>
      );
    case 'input:choice':
      return (
        <Radio.Group name="value" label={label} withAsterisk={required}>
          <Stack gap="xs" mt="xs">
            {described.map((option) => (
              <Radio key={option.value} {...option} required={required} />
            ))}
            {!required && <Radio value="" label={t('common.none')} />}
          </Stack>
        </Radio.Group>
      );
    case 'input:choices':
      return (
        <Checkbox.Group
          label={label}
          withAsterisk={required}
          description={t('request.pick', { least: request.min_selections, most: request.max_selections })}
        >
          <Stack gap="xs" mt="xs">
            {described.map((option) => (
              <Checkbox key={option.value} name="value" {...option} />
            ))}
          </Stack>
        </Checkbox.Group>
      );
  }
}
