import { Alert, Button, Stack, Text } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import type { Operation, Request } from '@tokenward/api';
import { useTranslation } from 'react-i18next';
import { cancelOperation } from '../api/queries';
import { useWorkspace } from '../shell/workspace';
import { Dialog, Form } from '../ui/form';
import { Problem } from '../ui/loaded';
import { Names } from '../ui/verbatim';
import { useAnswering } from './answering';

/** Stands where the form would, for a person who may not answer: why not, who may, and what they can still do. */
export function Barred({
  operation: { id, personal, caller },
  request,
}: {
  operation: Operation;
  request: Request;
}) {
  const { t } = useTranslation();
  const { barred } = request;
  const { me, path: workspace } = useWorkspace();
  const path = { ...workspace, id };
  const isOwn = caller.id === me.id || caller.person === me.email;
  const { respond, held } = useAnswering();
  const cancel = async () => void (await cancelOperation(path));
  const ending = useMutation({ mutationFn: barred === 'paused' ? () => respond({ deny: true }) : cancel });
  if (!barred) return null;
  return (
    <Stack>
      <Alert color="gray" role="note" title={t(`barred.${barred}`)}>
        <WhoMay request={request} personal={personal} />
      </Alert>
      <Problem error={ending.error} />
      {barred === 'paused' || isOwn ? (
        <Button
          variant="default"
          loading={ending.isPending}
          disabled={held && !ending.isPending}
          onClick={() => ending.mutate()}
        >
          {t(barred === 'paused' ? 'request.deny' : 'barred.withdraw')}
        </Button>
      ) : (
        <Dialog label={t('barred.cancel')} button={{ size: 'sm', disabled: held }}>
          {() => (
            <Form submit={t('barred.cancel')} danger onSubmit={cancel}>
              <Text size="sm">{t('barred.cancelQuestion')}</Text>
            </Form>
          )}
        </Dialog>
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
