import { Anchor, Card } from '@mantine/core';
import { useElementSize } from '@mantine/hooks';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { useOperation } from '../api/queries';
import { Empty, Loaded } from '../ui/loaded';
import { RequestCard } from './request-card';

/**
 * No card moves under the person's finger, or an agent could swap the one that they read for another. A new card goes
 * last, and one that has gone keeps its room while any below it waits.
 */
export function Cards({ operations }: { operations: { id: string; updated_at: string }[] }) {
  const { t } = useTranslation();
  const versions = new Map(operations.map(({ id, updated_at }) => [id, updated_at]));
  const [shown, setShown] = useState<string[]>([]);
  const all = [...new Set([...shown, ...versions.keys()])];
  const ids = all.slice(0, all.findLastIndex((id) => versions.has(id)) + 1);
  if (ids.join() !== shown.join()) setShown(ids);

  return ids.length === 0 ? (
    <Card>
      <Empty>{t('inbox.empty')}</Empty>
    </Card>
  ) : (
    ids.map((id) => <Place key={id} id={id} version={versions.get(id)} />)
  );
}

function Place({ id, version }: { id: string; version?: string }) {
  const { t } = useTranslation();
  const { ref, height } = useElementSize();
  const gone = (
    <Card h={height} style={{ justifyContent: 'center' }}>
      <Empty>
        <Anchor component={Link} to={`/operations/${id}`} inherit underline="always">
          {t('inbox.gone')}
        </Anchor>
      </Empty>
    </Card>
  );
  return <div ref={ref}>{version ? <Waiting id={id} version={version} gone={gone} /> : gone}</div>;
}

/** The operation may be read again before the list is, and so be the first to say that it no longer waits. */
function Waiting({ id, version, gone }: { id: string; version: string; gone: ReactNode }) {
  return (
    <Loaded query={useOperation(id, version)}>
      {(operation) => (operation.request ? <RequestCard operation={operation} /> : gone)}
    </Loaded>
  );
}
