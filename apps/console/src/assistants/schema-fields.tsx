import {
  ActionIcon,
  Button,
  Checkbox,
  Fieldset,
  Group,
  NativeSelect,
  NumberInput,
  Stack,
  Text,
  Textarea,
  TextInput,
} from '@mantine/core';
import type { ArraySchema, ObjectSchema, ValueSchema } from '@tokenward/contracts';
import { X } from 'lucide-react';
import { useTranslation } from 'react-i18next';

/** A string that may be longer than this gets a box of several lines. */
const ONE_LINE = 300;

interface Editing<Schema, Value> {
  schema: Schema;
  value: Value;
  onChange(value: Value): void;
}

/** The value that a field starts with. */
export function blank(schema: ValueSchema): unknown {
  switch (schema.type) {
    case 'object':
      return Object.fromEntries(
        Object.entries(schema.properties).flatMap(([name, member]) =>
          schema.required.includes(name) ? [[name, blank(member)]] : [],
        ),
      );
    case 'array':
      return Array.from({ length: Math.min(schema.minItems ?? 0, 10) }, () => blank(schema.items));
    case 'string':
      return schema.enum?.[0] ?? '';
    case 'boolean':
      return false;
    case 'integer':
    case 'number':
      return schema.minimum ?? 0;
  }
}

/** A form made from an Action's schema. The server has the last word on what is valid. */
export function SchemaFields({ schema, value, onChange }: Editing<ObjectSchema, Record<string, unknown>>) {
  const { t } = useTranslation();
  const optional = (name: string) => Number(!schema.required.includes(name));
  const members = Object.entries(schema.properties).toSorted(([a], [b]) => optional(a) - optional(b));
  return members.map(([name, member]) => {
    const set = (next: unknown) => onChange({ ...value, [name]: next });
    const present = Object.hasOwn(value, name) && value[name] !== undefined;
    return (
      <Stack key={name} gap="xs">
        {!schema.required.includes(name) && (
          <Checkbox
            label={t('try.include', { name })}
            checked={present}
            onChange={() => set(present ? undefined : blank(member))}
          />
        )}
        {present && <Field label={name} schema={member} value={value[name]} onChange={set} />}
      </Stack>
    );
  });
}

function Field({ label, schema, value, onChange }: Editing<ValueSchema, unknown> & { label: string }) {
  const named = { label, description: schema.description && <bdi>{schema.description}</bdi> };
  switch (schema.type) {
    case 'boolean':
      return (
        <Checkbox {...named} checked={value === true} onChange={({ target }) => onChange(target.checked)} />
      );
    case 'integer':
    case 'number':
      return (
        <NumberInput
          {...named}
          value={value as number}
          onChange={onChange}
          min={schema.minimum}
          max={schema.maximum}
          allowDecimal={schema.type === 'number'}
          hideControls
        />
      );
    case 'string': {
      const editing = {
        ...named,
        value: value as string,
        onChange: ({ target }: { target: { value: string } }) => onChange(target.value),
      };
      if (schema.enum) return <NativeSelect {...editing} data={schema.enum} />;
      return (schema.maxLength ?? 0) > ONE_LINE ? (
        <Textarea {...editing} rows={3} resize="vertical" dir="auto" />
      ) : (
        <TextInput {...editing} dir="auto" />
      );
    }
    case 'array':
    case 'object':
      return (
        <Fieldset legend={label}>
          <Stack gap="sm">
            {named.description && (
              <Text size="xs" c="dimmed">
                {named.description}
              </Text>
            )}
            {schema.type === 'array' ? (
              <Items label={label} schema={schema} value={value as unknown[]} onChange={onChange} />
            ) : (
              <SchemaFields schema={schema} value={value as Record<string, unknown>} onChange={onChange} />
            )}
          </Stack>
        </Fieldset>
      );
  }
}

function Items({ label, schema, value, onChange }: Editing<ArraySchema, unknown[]> & { label: string }) {
  const { t } = useTranslation();
  return (
    <>
      {value.map((item, index) => (
        <Group key={index} align="end" gap="xs" wrap="nowrap">
          <Stack flex={1}>
            <Field
              label={`${label} ${index + 1}`}
              schema={schema.items}
              value={item}
              onChange={(next) => onChange(value.with(index, next))}
            />
          </Stack>
          <ActionIcon
            variant="default"
            size="input-sm"
            aria-label={t('common.remove')}
            onClick={() => onChange(value.toSpliced(index, 1))}
          >
            <X size={16} />
          </ActionIcon>
        </Group>
      ))}
      <Button
        variant="default"
        size="xs"
        disabled={value.length === schema.maxItems}
        onClick={() => onChange([...value, blank(schema.items)])}
      >
        {t('try.add')}
      </Button>
    </>
  );
}
