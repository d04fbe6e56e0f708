import { Button, Group, Modal, Stack, Text } from '@mantine/core';
import type { Flow, FlowReturn } from '@tokenward/api';
import { useEffect, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { api, ok } from '../api/client';
import { Refusal } from '../ui/loaded';
import { answers, SSO_CHANNEL } from './sso';

interface Visit {
  flow: Flow;
  /** With no query, it was given up. */
  end(query?: string): void;
}

const openWindow = ({ url }: Flow) => window.open(url, '_blank', 'popup,noopener,width=520,height=720');

/** Visits the provider in a window of its own, so that this page keeps what was typed and ticked. Render `dialog`. */
export function useProviderWindow() {
  const { t } = useTranslation();
  const [pending, setPending] = useState<Visit>();

  useEffect(() => {
    if (!pending) return;
    const channel = new BroadcastChannel(SSO_CHANNEL);
    channel.onmessage = ({ data: { query } }: MessageEvent<{ query?: string }>) => {
      if (!query || !answers(query, pending.flow)) return;
      channel.postMessage({ taken: query });
      pending.end(query);
    };
    return () => channel.close();
  }, [pending]);

  async function visit(flow: Flow): Promise<FlowReturn> {
    openWindow(flow);
    const query = await new Promise<string | undefined>((end) => setPending({ flow, end }));
    setPending(undefined);
    if (!query) throw new Refusal(t('sso.cancelled'));
    return { secret: flow.secret, query };
  }

  /** Gives the proof that stands for a password. */
  async function signInAgain(flow: Flow): Promise<{ sign_in: string }> {
    await ok(api.POST('/v1/me/sign-in/completion', { body: await visit(flow) }));
    return { sign_in: flow.secret };
  }

  const dialog = pending && (
    <Modal
      opened
      onClose={() => pending.end()}
      title={t('sso.waiting')}
      withCloseButton={false}
      closeOnClickOutside={false}
    >
      <Stack>
        <Text size="sm">{t('sso.waitingLead')}</Text>
        <Group grow>
          <Button variant="default" onClick={() => pending.end()}>
            {t('sso.cancel')}
          </Button>
          <Button onClick={() => openWindow(pending.flow)}>{t('sso.openWindow')}</Button>
        </Group>
      </Stack>
    </Modal>
  );
  return { visit, signInAgain, dialog };
}
