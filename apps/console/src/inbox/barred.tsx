import { Alert, Button, Stack } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import type { Operation, Request } from '@tokenward/api';
import { useTranslation } from 'react-i18next';
import { api, ok } from '../api/client';
import { showOperation } from '../api/queries';
import { useWorkspace } from '../shell/workspace';
import { Problem } from '../ui/loaded';
import { Names } from '../ui/verbatim';
import { useAnswering } from './answering';

/** Stands where the form would, for a person who may not answer: why not, who may, and what they can still do. */
export function Barred({ operation: { id, personal }, request }: { operation: Operation; request: Request }) {
  const { t } = useTranslation();
  const { barred } = request;
  const path = { ...useWorkspace().path, id };
  const { respond, held } = useAnswering();
  const withdraw = async () =>
    showOperation(
      path,
      await ok(api.POST('/v1/workspaces/{workspace}/operations/{id}/cancel', { params: { path } })),
    );
  const ending = useMutation({ mutationFn: barred === 'paused' ? () => respond({ deny: true }) : withdraw });
  if (!barred) return null;
  return (
    <Stack>
      <Alert color="gray" role="note" title={t(`barred.${barred}`)}>
        <WhoMay request={request} personal={personal} />
      </Alert>
      <Problem error={ending.error} />
      {(barred === 'paused' || barred === 'own_request') && (
        <Button
          variant="default"
          loading={ending.isPending}
          disabled={held && !ending.isPending}
          onClick={() => ending.mutate()}
        >
          {t(barred === 'paused' ? 'request.deny' : 'barred.withdraw')}
        </Button>
      )}
    </Stack>
  );
}

function WhoMay({ request: { barred, approvers }, personal }: { request: Request; personal: boolean }) {
  const { t } = useTranslation();
  const { me } = useWorkspace();
  if (barred === 'paused') return t('barred.keepsWaiting');
  if (barred === 'shared_input') return t('mode.askMember');
  // Nobody else sees a plan that touches a personal account.
  if (personal) return t('barred.nobody');
  if (!approvers) return t('barred.anyOther');
  const others = approvers.filter((email) => email !== me.email);
  if (others.length === 0) return t('barred.nobody');
  return (
    <>
      {t('barred.approvers')} <Names names={others} />
    </>
  );
}
