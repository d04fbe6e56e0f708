import { Checkbox, Fieldset, NativeSelect, Stack, Text, TextInput } from '@mantine/core';
import { useTranslation } from 'react-i18next';
import { CountInput } from '../ui/count-input';
import { Verbatim } from '../ui/verbatim';
import { DAY_SECONDS, type Draft, ruleOf } from './drafts';
import { RuleTerms } from './rule-terms';

const LIFETIMES_IN_DAYS = [1, 7, 30, 90, 365];

export function useLifetimes() {
  const { t, i18n } = useTranslation();
  const days = new Intl.NumberFormat(i18n.language, { style: 'unit', unit: 'day', unitDisplay: 'long' });
  return [
    ...LIFETIMES_IN_DAYS.map((value) => ({ value: String(value), label: days.format(value) })),
    { value: '0', label: t('keys.never') },
  ];
}

/** The choices that widen a rule, above all that it would then allow. */
export function DraftEditor({
  name,
  draft,
  keyName,
  onChange,
}: {
  name: string;
  draft: Draft;
  keyName: string;
  onChange(draft: Draft): void;
}) {
  const { t } = useTranslation();
  const { members = [], limit, days, path } = draft;
  return (
    <Fieldset legend={t('rules.newRule')} miw={0}>
      <Stack gap="sm">
        <TextInput
          name={`${name}/path`}
          label={t('rules.path')}
          description={t('rules.pathHelp')}
          dir="ltr"
          value={path}
          onChange={({ target }) => onChange({ ...draft, path: target.value })}
        />
        {members.map((member, index) => (
          <Checkbox
            key={member.name}
            label={
              <>
                <Verbatim>{member.name}</Verbatim>: {t('rules.anyValue')}
              </>
            }
            checked={member.free}
            disabled={member.values.length === 0}
            onChange={({ target }) =>
              onChange({ ...draft, members: members.with(index, { ...member, free: target.checked }) })
            }
          />
        ))}
        <CountInput
          name={`${name}/limit`}
          label={t('rules.perDay')}
          defaultValue={limit?.count}
          onChange={(count) =>
            onChange({ ...draft, limit: count ? { count, seconds: DAY_SECONDS } : undefined })
          }
        />
        <NativeSelect
          label={t('keys.lifetime')}
          data={useLifetimes()}
          value={String(days)}
          onChange={({ target }) => onChange({ ...draft, days: Number(target.value) })}
        />
        <Text size="sm" fw={500}>
          {t('rules.wouldAllow')}
        </Text>
        <div className="panel">
          <RuleTerms rule={ruleOf(draft)} keyName={keyName} />
        </div>
      </Stack>
    </Fieldset>
  );
}
