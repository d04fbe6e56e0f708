import { Badge, Text } from '@mantine/core';
import type { Assistant } from '@tokenward/api';
import { useTranslation } from 'react-i18next';
import { api, ok } from '../api/client';
import { ApprovalGaps } from '../assistants/approvers';
import { type Credential, type Mode, withMode } from '../assistants/policy';
import { useWorkspace } from '../shell/workspace';
import { Dialog, Form } from '../ui/form';
import { Obstacles } from './obstacles';

export function ModeBadge({ mode }: { mode: Mode }) {
  const { t } = useTranslation();
  return (
    <Badge component="span" color={mode === 'personal' ? 'indigo' : 'gray'}>
      {t(`mode.${mode}`)}
    </Badge>
  );
}

/** For owners. It says what ends before it changes anything. */
export function ModeSwitch({
  assistant,
  mode,
  ...credential
}: { assistant: Assistant; mode: Mode } & Credential) {
  const { t } = useTranslation();
  const { isOwner, path: workspace } = useWorkspace();
  const { kind, name } = credential;
  const path = { ...workspace, assistant: assistant.id };
  const next: Mode = mode === 'shared' ? 'personal' : 'shared';
  const integration =
    kind === 'integration' && assistant.integrations.find(({ provider }) => provider === name);
  const body = { mode: next };
  const change = () =>
    ok(
      kind === 'integration'
        ? api.PUT('/v1/workspaces/{workspace}/assistants/{assistant}/integrations/{provider}', {
            params: { path: { ...path, provider: name } },
            body,
          })
        : api.PUT('/v1/workspaces/{workspace}/assistants/{assistant}/stored-inputs/{name}/mode', {
            params: { path: { ...path, name } },
            body,
          }),
    );
  if (!isOwner) return null;
  return (
    // If another owner changes it meanwhile, an open question closes rather than turn into its opposite.
    <Dialog key={next} label={t(`mode.make.${next}`)}>
      {(close) => (
        <Form submit={t(`mode.make.${next}`)} danger onSubmit={() => change().then(close)}>
          <Text size="sm">{t(`mode.means.${next}`)}</Text>
          <Text size="sm" fw={600}>
            {t(`mode.ends.${mode}`)} {t('mode.alsoEnds')}
          </Text>
          {integration && next === 'personal' && <Obstacles integration={integration} />}
          <ApprovalGaps policy={withMode(assistant, credential, next)} />
        </Form>
      )}
    </Dialog>
  );
}
