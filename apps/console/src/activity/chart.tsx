import { Group, Stack, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { Hour } from '@tokenward/api';
import { useTranslation } from 'react-i18next';
import { api, ok } from '../api/client';
import { useWorkspace } from '../shell/workspace';
import { Loaded } from '../ui/loaded';
import { Section } from '../ui/page';

const SERIES = ['calls', 'refusals', 'latency_ms'] as const;
const HEIGHT = 40;

export function Chart() {
  const { t } = useTranslation();
  const { path } = useWorkspace();
  const hours = useQuery({
    queryKey: ['activity', path],
    queryFn: async () =>
      (await ok(api.GET('/v1/workspaces/{workspace}/activity', { params: { path } }))).items,
    refetchInterval: 60_000,
  });
  return (
    <Section title={t('chart.title')}>
      <Loaded query={hours}>
        {(data) => (
          <Group gap="xl" align="start">
            {SERIES.map((series) => (
              <Bars key={series} series={series} hours={data} />
            ))}
          </Group>
        )}
      </Loaded>
    </Section>
  );
}

function Bars({ series, hours }: { series: (typeof SERIES)[number]; hours: Hour[] }) {
  const { t, i18n } = useTranslation();
  const isLatency = series === 'latency_ms';
  const number = new Intl.NumberFormat(
    i18n.language,
    isLatency ? { style: 'unit', unit: 'millisecond' } : {},
  );
  const clock = new Intl.DateTimeFormat(i18n.language, { timeStyle: 'short' });
  const values = hours.map((hour) => hour[series] ?? 0);
  const highest = Math.max(1, ...values);
  const headline = isLatency
    ? hours.findLast((hour) => hour.latency_ms !== null)?.latency_ms
    : values.reduce((sum, value) => sum + value, 0);
  return (
    <Stack gap={2} flex="1 1 7rem">
      <Text size="sm" c="dimmed">
        {t(`chart.${series}`)}
      </Text>
      <Text size="xl" fw={600}>
        {typeof headline === 'number' ? number.format(headline) : '–'}
      </Text>
      <svg
        className="chart"
        viewBox={`0 0 ${hours.length * 10} ${HEIGHT}`}
        width="100%"
        height={HEIGHT}
        preserveAspectRatio="none"
        role="img"
        aria-label={t('chart.byHour', { series: t(`chart.${series}`) })}
      >
        {hours.map(({ at }, index) => {
          const value = values[index] ?? 0;
          const height = 2 + ((HEIGHT - 2) * value) / highest;
          return (
            <rect
              key={at}
              className={series}
              x={index * 10}
              y={HEIGHT - height}
              width={8}
              height={height}
              opacity={value ? 1 : 0.3}
            >
              <title>{`${clock.format(new Date(at))}: ${number.format(value)}`}</title>
            </rect>
          );
        })}
      </svg>
    </Stack>
  );
}
