import { Checkbox, Stack, Text } from '@mantine/core';
import type { Assistant } from '@tokenward/api';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { useAssistants } from '../api/queries';
import { Loaded } from '../ui/loaded';
import { LongList } from '../ui/long-list';
import { leftToRight, Verbatim } from '../ui/verbatim';

export interface Choice {
  every: boolean;
  /** Each is `assistant/action` or `assistant/*`. */
  patterns: string[];
}

/** The workspace's Actions, to be ticked one by one, by Assistant, or all at once. */
export function ActionChoice({ choice, onChange }: { choice: Choice; onChange(choice: Choice): void }) {
  const { t } = useTranslation();
  const assistants = useAssistants();
  return (
    <Stack gap="xs" role="group" aria-label={t('keys.reach')}>
      <Text size="sm" fw={500}>
        {t('keys.reach')}
      </Text>
      {!choice.every && (
        <Loaded query={assistants} empty={t('keys.nothingYet')}>
          {(items) =>
            items.map((assistant) => (
              <AssistantChoice
                key={assistant.id}
                assistant={assistant}
                patterns={choice.patterns}
                onChange={(patterns) => onChange({ ...choice, patterns })}
              />
            ))
          }
        </Loaded>
      )}
      <Checkbox
        label={t('keys.everyAction')}
        description={t('keys.everyActionHelp')}
        checked={choice.every}
        onChange={({ target }) => onChange({ ...choice, every: target.checked })}
      />
    </Stack>
  );
}

interface Props {
  assistant: Assistant;
  patterns: string[];
  onChange(patterns: string[]): void;
}

function AssistantChoice({ assistant: { id, actions }, patterns, onChange }: Props) {
  const { t } = useTranslation();
  const [opened, setOpened] = useState(false);
  const whole = patterns.includes(`${id}/*`);
  const others = patterns.filter((pattern) => !pattern.startsWith(`${id}/`));
  const toggle = (pattern: string) =>
    onChange(
      patterns.includes(pattern) ? patterns.filter((other) => other !== pattern) : [...patterns, pattern],
    );
  return (
    <Stack gap="xs" className="panel">
      <Checkbox
        label={t('consent.wholeAssistant', { assistant: leftToRight(id) })}
        checked={whole}
        indeterminate={!whole && others.length < patterns.length}
        onChange={() => onChange(whole ? others : [...others, `${id}/*`])}
      />
      <details hidden={whole} onToggle={({ currentTarget }) => setOpened(currentTarget.open)}>
        <summary>{t('consent.someActions', { assistant: leftToRight(id) })}</summary>
        {opened && (
          <LongList items={actions} wordsOf={(action) => action.id}>
            {(action) => (
              <li key={action.id}>
                <Checkbox
                  label={<Verbatim>{action.id}</Verbatim>}
                  description={t(action.effect === 'read_only' ? 'consent.reads' : 'consent.writes')}
                  checked={patterns.includes(`${id}/${action.id}`)}
                  onChange={() => toggle(`${id}/${action.id}`)}
                />
              </li>
            )}
          </LongList>
        )}
      </details>
    </Stack>
  );
}
