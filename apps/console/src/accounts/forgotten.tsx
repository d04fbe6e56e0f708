import { Stack, Text } from '@mantine/core';
import type { Connection } from '@tokenward/api';
import { useTranslation } from 'react-i18next';
import { LongList } from '../ui/long-list';
import { ConnectionRow } from './connection-list';

const wordsOf = ({ assistant, name, account, connected_by }: Connection) =>
  [`${assistant}/${name}`, account, connected_by].join(' ');

/** Pasted tokens and Stored Inputs that have ended here, and that only a person can revoke. */
export function Forgotten({ connections }: { connections: Connection[] }) {
  const { t } = useTranslation();
  if (connections.length === 0) return null;
  return (
    <Stack gap="xs" role="group" aria-label={t('removal.forgotten')}>
      <Text size="sm" fw={600}>
        {t('removal.forgotten')}
      </Text>
      <Text size="sm">{t('removal.forgottenLead')}</Text>
      <LongList items={connections} wordsOf={wordsOf}>
        {(connection) => <ConnectionRow key={connection.id} {...connection} broken={false} />}
      </LongList>
    </Stack>
  );
}
