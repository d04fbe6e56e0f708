import { Text } from '@mantine/core';
import type { Assistant } from '@tokenward/api';
import { useTranslation } from 'react-i18next';
import { Facts, Section } from '../ui/page';
import { Names } from '../ui/verbatim';

type List = Assistant['libraries'];

/** A package may hold a library in several versions. */
function versionsOf(libraries: List): Map<string, string> {
  const versions = new Map<string, string>();
  for (const { name, version } of libraries)
    versions.set(name, versions.has(name) ? `${versions.get(name)} + ${version}` : version);
  return versions;
}

/** A package's libraries and, for an upgrade, how they differ from those `installed`. */
export function Libraries({ libraries, installed = libraries }: { libraries: List; installed?: List }) {
  const { t } = useTranslation();
  const [now, before] = [versionsOf(libraries), versionsOf(installed)];
  if (now.size + before.size === 0) return null;
  const listed = (entries: [string, string][]) =>
    entries.length > 0 && <Names names={entries.map((entry) => entry.join(' '))} />;
  const changed = [...now].flatMap(([name, version]): [string, string][] =>
    (before.get(name) ?? version) === version ? [] : [[name, `${before.get(name)} → ${version}`]],
  );
  const changes: Parameters<typeof Facts>[0]['facts'] = [
    [t('libraries.added'), listed([...now].filter(([name]) => !before.has(name)))],
    [t('libraries.changed'), listed(changed)],
    [t('libraries.removed'), listed([...before].filter(([name]) => !now.has(name)))],
  ];
  return (
    <Section title={t('libraries.title')} lead={t('libraries.lead')}>
      {changes.some(([, list]) => list) ? (
        <Facts facts={[...changes, [t('common.all'), listed([...now])]]} />
      ) : (
        <Text size="sm">{listed([...now])}</Text>
      )}
    </Section>
  );
}
