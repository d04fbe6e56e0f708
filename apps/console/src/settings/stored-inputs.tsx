import { Alert, Badge, Checkbox, Text } from '@mantine/core';
import type { Assistant } from '@tokenward/api';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { ModeBadge, ModeSwitch } from '../accounts/mode';
import { api, ApiError, ok } from '../api/client';
import { useAssistants } from '../api/queries';
import { titleOf } from '../assistants/alias';
import { SecretInput } from '../assistants/token-form';
import { Unreviewed } from '../assistants/unreviewed';
import { useWorkspace } from '../shell/workspace';
import { useAttention } from '../ui/focus';
import { Confirm, Dialog, type Fields, Form } from '../ui/form';
import { Empty, Loaded } from '../ui/loaded';
import { OutsideLink } from '../ui/outside-link';
import { Row, Section } from '../ui/page';
import { leftToRight, spelledOut, Verbatim } from '../ui/verbatim';

const STORED_INPUT = '/v1/workspaces/{workspace}/assistants/{assistant}/stored-inputs/{name}';

interface Entry {
  assistant: Assistant;
  input: Assistant['stored_inputs'][number];
}

interface Saved {
  host: string;
  verified: boolean;
}

export function StoredInputs() {
  const { t } = useTranslation();
  return (
    <Section title={t('storedInputs.title')} lead={t('storedInputs.lead')}>
      <Loaded query={useAssistants()}>{(assistants) => <StoredInputRows assistants={assistants} />}</Loaded>
    </Section>
  );
}

/** With `inPlace`, an only value that is missing is asked for with no dialog. */
export function StoredInputRows({ assistants, inPlace }: { assistants: Assistant[]; inPlace?: boolean }) {
  const { t } = useTranslation();
  const { path, isMember } = useWorkspace();
  const mayEnter = ({ mode }: Entry['input']) => isMember || mode === 'personal';
  const [saved, setSaved] = useState<Saved>();
  const savedRef = useAttention(saved);
  const all = assistants.flatMap((assistant) =>
    assistant.stored_inputs.map((input) => ({ assistant, input })),
  );
  const asked =
    inPlace && all.length === 1 ? all.find(({ input }) => !input.held && mayEnter(input)) : undefined;
  async function forget({ assistant, input }: Entry) {
    await ok(
      api.DELETE(STORED_INPUT, { params: { path: { ...path, assistant: assistant.id, name: input.id } } }),
    );
    setSaved(undefined);
  }
  if (all.length === 0) return <Empty>{t('storedInputs.empty')}</Empty>;
  return (
    <>
      {saved && (
        <Alert
          ref={savedRef}
          tabIndex={-1}
          color={saved.verified ? 'green' : 'gray'}
          title={t(saved.verified ? 'token.accepted' : 'token.unverified', { provider: saved.host })}
        />
      )}
      <ul className="rows">
        {all.map(({ assistant, input }) => (
          <Row
            key={`${assistant.id}/${input.id}`}
            title={
              <>
                <bdi>{input.label}</bdi>
                <ModeBadge mode={input.mode} />
              </>
            }
            detail={
              <>
                <Verbatim>{`${assistant.id}/${input.id} → ${input.host}`}</Verbatim>{' '}
                {input.connected_by && t('request.connectedBy', { email: leftToRight(input.connected_by) })}
                {!input.held && !mayEnter(input) && <div>{t('mode.askMember')}</div>}
              </>
            }
          >
            <Badge color={input.held ? 'green' : 'gray'}>
              {t(input.held ? 'storedInputs.held' : 'storedInputs.notHeld')}
            </Badge>
            {!asked && mayEnter(input) && (
              <Dialog
                label={t(input.held ? 'token.replaceValue' : 'token.enterValue')}
                title={titleOf(assistant)}
              >
                {(close) => (
                  <>
                    <Unreviewed assistant={assistant} />
                    <ValueForm {...{ assistant, input }} onSaved={(now) => (setSaved(now), close())} />
                  </>
                )}
              </Dialog>
            )}
            {input.held && mayEnter(input) && (
              <Confirm
                label={t('storedInputs.forget')}
                question={t('storedInputs.forgetQuestion')}
                onConfirm={() => forget({ assistant, input })}
              />
            )}
            <ModeSwitch assistant={assistant} kind="stored_input" name={input.id} mode={input.mode} />
          </Row>
        ))}
      </ul>
      {asked && <ValueForm {...asked} onSaved={setSaved} />}
    </>
  );
}

function ValueForm({ assistant, input, onSaved }: Entry & { onSaved(saved: Saved): void }) {
  const { t } = useTranslation();
  const { path } = useWorkspace();
  const [wasRefused, setWasRefused] = useState(false);
  async function save({ text }: Fields) {
    const { verified } = await ok(
      api.PUT(STORED_INPUT, {
        params: {
          path: { ...path, assistant: assistant.id, name: input.id },
          query: { digest: assistant.digest, mode: input.mode },
        },
        body: { value: text('value'), probe: !text('untried') },
      }),
    ).catch((error: unknown) => {
      if (error instanceof ApiError && error.code === 'token_refused') setWasRefused(true);
      throw error;
    });
    onSaved({ host: input.host, verified });
  }
  return (
    <Form submit={t('common.save')} onSubmit={save}>
      <Text size="sm">
        <Verbatim prose>{input.description}</Verbatim>
      </Text>
      {input.help_url && (
        <Text size="sm">
          {t('token.whereToGet')} <OutsideLink href={input.help_url} />
        </Text>
      )}
      <SecretInput
        name="value"
        label={spelledOut(input.label)}
        description={t('token.sentTo', { host: input.host })}
      />
      {wasRefused && (
        <Checkbox name="untried" label={t('token.untried')} description={t('token.untriedHelp')} />
      )}
    </Form>
  );
}
