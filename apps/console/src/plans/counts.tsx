import { Anchor, Badge, Group } from '@mantine/core';
import type { Approver as By, OperationSummary, Write, WriteCounts } from '@tokenward/api';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { leftToRight, Verbatim } from '../ui/verbatim';

const COLOURS: Record<Write['state'], string> = {
  held: 'yellow',
  sent: 'green',
  rejected: 'red',
  unknown: 'orange',
  skipped: 'gray',
  not_reached: 'gray',
};

export function WriteBadge({ state, count }: { state: Write['state']; count?: number }) {
  const { t } = useTranslation();
  return (
    <Badge component="span" color={COLOURS[state]}>
      {t(`write.${state}`)}
      {count !== undefined && `: ${count}`}
    </Badge>
  );
}

export function Counts({ counts }: { counts: WriteCounts }) {
  return (Object.keys(COLOURS) as Write['state'][]).map(
    (state) => counts[state] > 0 && <WriteBadge key={state} state={state} count={counts[state]} />,
  );
}

export function Approver({ by: { person = '', rule } }: { by: By }) {
  const { t } = useTranslation();
  return rule ? (
    <Anchor component={Link} to={`/settings/rules?rule=${rule}`} inherit underline="always">
      {t('write.byRule', { rule: leftToRight(rule.slice(0, 8)) })}
    </Anchor>
  ) : (
    <span>{t('write.byPerson', { email: leftToRight(person) })}</span>
  );
}

/** An operation's writes in a line: the first of them, what became of all, and who approved. */
export function Written({
  operation: { first_write, write_counts, approved_by },
}: {
  operation: OperationSummary;
}) {
  if (!first_write && approved_by.length === 0) return null;
  return (
    <Group gap="xs" fz="sm" style={{ rowGap: 4 }}>
      {first_write && <Verbatim prose>{first_write}</Verbatim>}
      <Counts counts={write_counts} />
      {approved_by.map((by) => (
        <Approver key={by.person ?? by.rule} by={by} />
      ))}
    </Group>
  );
}

export function DeletesBadge() {
  const { t } = useTranslation();
  return (
    <Badge component="span" color="red">
      {t('plan.deletes')}
    </Badge>
  );
}
