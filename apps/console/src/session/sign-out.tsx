import { Button, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { useTranslation } from 'react-i18next';
import { api, ok } from '../api/client';
import { Problem } from '../ui/loaded';
import { sessionToken, setSessionToken } from './token';

/** The token that this browser has forgotten, until the server has ended it too. */
let leaving: string | null = null;

/** The browser forgets the token at once, as the next person may be waiting. `SessionEnding` tells the server. */
export function signOut(): void {
  leaving = sessionToken();
  setSessionToken(null);
}

let switching = false;

/** Signs out, and has the next single sign-on ask who it is. The provider would else sign the same person in again. */
export function switchAccount(): void {
  switching = true;
  signOut();
}

export const isSwitching = (): boolean => switching;

async function endSession(): Promise<null> {
  if (!leaving) return null;
  const headers = { authorization: `Bearer ${leaving}` };
  const request = api.DELETE('/v1/sessions/current', { headers, keepalive: true });
  if ((await request).response.status !== 401) await ok(request);
  return (leaving = null);
}

/** Shows nothing, unless the server could not be told of a sign-out. */
export function SessionEnding() {
  const { t } = useTranslation();
  const { error, refetch } = useQuery({
    queryKey: ['sign-out'],
    queryFn: endSession,
    retry: false,
    refetchOnReconnect: true,
  });
  return (
    <Problem error={error}>
      <Text size="sm">{t('session.notEnded')}</Text>
      <Button variant="default" size="xs" onClick={() => void refetch()}>
        {t('common.retry')}
      </Button>
    </Problem>
  );
}
