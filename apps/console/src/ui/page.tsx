import { Card, Group, Stack, Tabs, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';

interface Heading {
  title: string;
  lead?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

function Head({ order, title, lead, actions }: Heading & { order: 1 | 2 }) {
  return (
    <Group justify="space-between" align="start">
      <Stack gap={2} flex="1 1 14rem" miw={0}>
        <Title order={order} size={order === 1 ? 'h2' : 'h4'} style={{ overflowWrap: 'anywhere' }}>
          <bdi>{title}</bdi>
        </Title>
        {lead && (
          <Text c="dimmed" size="sm" component="div">
            {lead}
          </Text>
        )}
      </Stack>
      {actions && <Group gap="xs">{actions}</Group>}
    </Group>
  );
}

export function Page({ children, ...heading }: Heading) {
  useDocumentTitle(`${heading.title} · Tokenward`);
  return (
    <Stack gap="lg">
      <Head order={1} {...heading} />
      {children}
    </Stack>
  );
}

export function Section({ children, ...heading }: Heading) {
  return (
    <Card component="section">
      <Stack>
        <Head order={2} {...heading} />
        {children}
      </Stack>
    </Card>
  );
}

/** Tabs whose choice is in the address, under `base`. */
export function RoutedTabs({
  base,
  tab,
  tabs,
}: {
  base: string;
  tab?: string;
  tabs: Record<string, [label: string, content: ReactNode]>;
}) {
  const [, navigate] = useLocation();
  const entries = Object.entries(tabs);
  return (
    <Tabs
      value={tab && Object.hasOwn(tabs, tab) ? tab : entries[0]?.[0]}
      onChange={(next) => navigate(`${base}/${next}`)}
      keepMounted={false}
    >
      <Tabs.List mb="lg">
        {entries.map(([name, [label]]) => (
          <Tabs.Tab key={name} value={name}>
            {label}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {entries.map(([name, [, content]]) => (
        <Tabs.Panel key={name} value={name}>
          <Stack gap="lg">{content}</Stack>
        </Tabs.Panel>
      ))}
    </Tabs>
  );
}

/** One line of a `.rows` list: what it is, more about it, and what can be done with it. */
export function Row({
  title,
  detail,
  children,
}: {
  title: ReactNode;
  detail?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <Group component="li" justify="space-between" gap="xs">
      <Stack gap={2} flex="1 1 13rem" miw={0}>
        <Group gap="xs" fw={500} fz="sm" style={{ overflowWrap: 'anywhere' }}>
          {title}
        </Group>
        {detail && (
          <Text c="dimmed" size="sm" component="div">
            {detail}
          </Text>
        )}
      </Stack>
      {children && <Group gap="xs">{children}</Group>}
    </Group>
  );
}

/** Labelled values. One that is empty is left out. */
export function Facts({ facts }: { facts: [label: ReactNode, value: ReactNode][] }) {
  return (
    <dl className="facts">
      {facts.flatMap(([label, value], index) =>
        value ? [<dt key={`t${index}`}>{label}</dt>, <dd key={`d${index}`}>{value}</dd>] : [],
      )}
    </dl>
  );
}
