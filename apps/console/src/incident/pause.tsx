import { Alert, Button, Stack, Text } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import type { Assistant, Key } from '@tokenward/api';
import { CirclePause } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { api, ok } from '../api/client';
import { titleOf } from '../assistants/alias';
import { useWorkspace } from '../shell/workspace';
import { Problem } from '../ui/loaded';

/** It asks nothing, as a pause can be lifted and every second of an incident counts. */
function PauseButton({
  paused,
  label,
  toggle,
}: {
  paused: boolean;
  label?: string;
  toggle(): Promise<unknown>;
}) {
  const { t } = useTranslation();
  const toggling = useMutation({ mutationFn: toggle });
  return (
    <>
      <Button
        size="xs"
        variant="default"
        loading={toggling.isPending}
        // The second click of a double click would undo the first.
        onClick={({ detail }) => detail < 2 && toggling.mutate()}
      >
        {label ?? t(paused ? 'pause.resume' : 'pause.pause')}
      </Button>
      <Problem error={toggling.error} />
    </>
  );
}

export function PauseWorkspace() {
  const { t } = useTranslation();
  const { workspace, path } = useWorkspace();
  const { paused } = workspace;
  const [route, options] = ['/v1/workspaces/{workspace}/pause', { params: { path } }] as const;
  return (
    <PauseButton
      paused={paused}
      label={t(paused ? 'pause.resumeWorkspace' : 'pause.pauseWorkspace')}
      toggle={() => ok(paused ? api.DELETE(route, options) : api.PUT(route, options))}
    />
  );
}

export function PauseAssistant({ assistant: { id, paused } }: { assistant: Assistant }) {
  const route = '/v1/workspaces/{workspace}/assistants/{assistant}/pause';
  const options = { params: { path: { ...useWorkspace().path, assistant: id } } };
  return (
    <PauseButton
      paused={paused}
      toggle={() => ok(paused ? api.DELETE(route, options) : api.PUT(route, options))}
    />
  );
}

export function PauseKey({ agentKey: { id, paused, paused_by_owner } }: { agentKey: Key }) {
  const { t } = useTranslation();
  const { isOwner, path } = useWorkspace();
  const route = '/v1/workspaces/{workspace}/keys/{id}/pause';
  const options = { params: { path: { ...path, id } } };
  if (paused_by_owner && !isOwner) return <Text size="sm">{t('pause.byOwner')}</Text>;
  return (
    <PauseButton
      paused={paused}
      toggle={() => ok(paused ? api.DELETE(route, options) : api.PUT(route, options))}
    />
  );
}

function Banner({ title, resume }: { title: string; resume: ReactNode }) {
  const { t } = useTranslation();
  const { isOwner } = useWorkspace();
  return (
    <Alert color="red" icon={<CirclePause size={18} />} title={title}>
      <Stack gap="xs" align="start">
        <span>
          {t('pause.effect')} {!isOwner && t('pause.askOwner')}
        </span>
        {isOwner && resume}
      </Stack>
    </Alert>
  );
}

export function WorkspacePaused() {
  const { t } = useTranslation();
  return (
    useWorkspace().workspace.paused && <Banner title={t('pause.workspace')} resume={<PauseWorkspace />} />
  );
}

export function AssistantPaused({ assistant }: { assistant: Assistant }) {
  const { t } = useTranslation();
  return (
    assistant.paused && (
      <Banner
        title={t('pause.assistant', { assistant: titleOf(assistant) })}
        resume={<PauseAssistant assistant={assistant} />}
      />
    )
  );
}
