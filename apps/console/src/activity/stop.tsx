import { Button, Stack, Text } from '@mantine/core';
import type { Operation } from '@tokenward/api';
import { isUnfinished } from '@tokenward/contracts';
import { useTranslation } from 'react-i18next';
import { cancelOperation } from '../api/queries';
import { Outcome } from '../inbox/outcome';
import { useWorkspace } from '../shell/workspace';
import { Dialog, Form } from '../ui/form';
import { Warning } from '../ui/warning';

const isTooLate = ({ status, error }: Operation) => !isUnfinished(status) && error?.code !== 'cancelled';

/** The dialog outlasts its button, to say so if the operation ended first. */
export function Stop({ operation }: { operation: Operation }) {
  const { t } = useTranslation();
  const path = { ...useWorkspace().path, id: operation.id };
  async function stop(close: () => void): Promise<void> {
    if (!isTooLate(await cancelOperation(path))) close();
  }
  // A request's card has its own way to end it.
  const offered = isUnfinished(operation.status) && !operation.request;
  return (
    <Dialog label={t('operation.cancel')} button={{ display: offered ? undefined : 'none' }}>
      {(close) =>
        isTooLate(operation) ? (
          <Stack>
            <Warning title={t('operation.tooLate')} />
            <Outcome operation={operation} />
            <Button variant="default" autoFocus onClick={close}>
              {t('common.done')}
            </Button>
          </Stack>
        ) : (
          <Form submit={t('operation.cancel')} danger onSubmit={() => stop(close)}>
            <Text size="sm">{t('operation.cancelQuestion')}</Text>
          </Form>
        )
      }
    </Dialog>
  );
}
