import { Button, Checkbox, Text } from '@mantine/core';
import type { Action, Assistant } from '@tokenward/api';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { useWorkspace } from '../shell/workspace';
import { Section } from '../ui/page';
import { Names, Verbatim } from '../ui/verbatim';
import { aliasOf, installPage } from './alias';
import { useMayChange } from './may-change';

export const MARKS_FIELD = 'marked_reads';

export const remoteTools = ({ actions }: Assistant): Action[] =>
  actions.filter(({ remote_tool }) => remote_tool);

const serversOf = (tools: Action[]): string[] => [
  ...new Set(tools.flatMap(({ remote_tool }) => remote_tool?.url ?? [])),
];

/** The review's tick boxes. Only a mark that an owner has given is ticked: the server's hint never is. */
export function ReadMarks({ assistant }: { assistant: Assistant }) {
  const { t } = useTranslation();
  const { isOwner } = useWorkspace();
  const tools = remoteTools(assistant);
  if (tools.length === 0) return null;
  return (
    <Section title={t('remote.marks')} lead={t(isOwner ? 'remote.marksLead' : 'remote.ownersOnly')}>
      <Names names={serversOf(tools)} />
      <ul className="rows">
        {tools.map(({ id, effect, description, input_schema, remote_tool }) => (
          <li key={id}>
            <Checkbox
              name={MARKS_FIELD}
              value={id}
              defaultChecked={effect === 'read_only'}
              disabled={!isOwner && effect !== 'read_only'}
              label={<Verbatim>{remote_tool?.name ?? id}</Verbatim>}
              description={remote_tool?.read_hint && t('remote.hint')}
            />
            <Text component="div" size="sm" mt={4}>
              <Verbatim prose>
                {'description' in input_schema ? String(input_schema.description) : description}
              </Verbatim>
            </Text>
          </li>
        ))}
      </ul>
    </Section>
  );
}

/** On an installed Assistant's page. */
export function RemoteServer({ assistant }: { assistant: Assistant }) {
  const { t } = useTranslation();
  const mayChange = useMayChange(assistant);
  const tools = remoteTools(assistant);
  if (tools.length === 0) return null;
  return (
    <Section
      title={t('remote.title')}
      lead={t('remote.lead')}
      actions={
        mayChange && (
          <Button
            component={Link}
            to={installPage({ digest: assistant.digest, as: aliasOf(assistant) })}
            variant="default"
            size="xs"
          >
            {t('remote.change')}
          </Button>
        )
      }
    >
      <Names names={serversOf(tools)} />
    </Section>
  );
}
