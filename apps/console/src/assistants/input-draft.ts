import {
  type AnySchema,
  type Definitions,
  formsOf,
  itemSchema,
  type Json,
  memberSchema,
  type TypedSchema,
  type ValueSchema,
} from '@tokenward/contracts';
import { isObject } from '../plans/is-object';
import { exactJson, exactNumber } from '../ui/exact';

/** One of the types that a schema allows. */
export type Form = TypedSchema | AnySchema;

/** A value as it is being typed, which may not be a value yet. */
export interface Draft {
  form: Form;
  /** A string itself. For a choice, a number, a boolean, null or any JSON, its JSON. */
  text: string;
  items: Draft[];
  /** Those of an object's declared members that are included. */
  members: ReadonlyMap<string, Draft>;
  /** A map's own keys, which may repeat while they are typed. */
  entries: [key: string, value: Draft][];
}

/** Types may multiply without end. Past this many fields at once, the rest are boxes for JSON. */
const MOST_FIELDS = 500;
const MOST_BLANK_ITEMS = 10;

export const choicesOf = (form: Form): Json[] | undefined => ('enum' in form ? form.enum : undefined);

/** The member that has one possible value, such as the `kind` that tells a union's objects apart. */
export function tagOf(form: Form): [name: string, value: Json] | undefined {
  for (const [name, member] of Object.entries((form.type === 'object' && form.properties) || {})) {
    const [only, ...others] = choicesOf(member) ?? [];
    if (only !== undefined && others.length === 0) return [name, only];
  }
  return undefined;
}

const leaf = (form: Form, text = ''): Draft => ({ form, text, items: [], members: new Map(), entries: [] });

const isText = (form: Form): boolean => form.type === 'string' && !form.enum;

/** Whether a form can show the value. Its bounds are for the server to check. */
function shows(form: Form, value: Json): boolean {
  if (form.type === 'array')
    return Array.isArray(value) && value.every((_, index) => itemSchema(form, index));
  if (form.type === 'object') {
    const [name, tag] = tagOf(form) ?? [];
    if (!isObject(value) || (name !== undefined && name in value && value[name] !== tag)) return false;
    return Object.keys(value).every((key) => memberSchema(form, key));
  }
  const type = value === null ? 'null' : typeof value;
  const isOfType = !form.type || form.type === type || (form.type === 'integer' && Number.isInteger(value));
  return isOfType && (choicesOf(form)?.includes(value) ?? true);
}

function draftOfValue(schema: ValueSchema | false, value: Json, definitions?: Definitions): Draft {
  const form = (schema && formsOf(schema, definitions).find((each) => shows(each, value))) || {};
  const inner = (wanted: ValueSchema | false, member: Json) => draftOfValue(wanted, member, definitions);
  if (form.type === 'array' && Array.isArray(value))
    return { ...leaf(form), items: value.map((item, index) => inner(itemSchema(form, index), item)) };
  if (form.type !== 'object' || !isObject(value))
    return leaf(form, isText(form) ? String(value) : JSON.stringify(value));
  const all = Object.entries(value).map(([key, member]): [string, Draft] => [
    key,
    inner(memberSchema(form, key), member),
  ]);
  const isDeclared = (key: string) => Object.hasOwn(form.properties ?? {}, key);
  return {
    ...leaf(form),
    members: new Map(all.filter(([key]) => isDeclared(key))),
    entries: all.filter(([key]) => !isDeclared(key)),
  };
}

/** How many unions and references it must hold. A type recurs only through those. */
const openness = (form: Form): number =>
  form.type === 'object' ? (form.required ?? []).filter((name) => !form.properties?.[name]?.type).length : 0;

/** What a field starts with: its default, or else a blank of its first type. */
export function newDraft(root: ValueSchema, definitions?: Definitions): Draft {
  let fields = 0;
  function blank(schema: ValueSchema | false, within: Form[]): Draft {
    if (schema && schema.default !== undefined) return draftOfValue(schema, schema.default, definitions);
    const forms = schema && ++fields <= MOST_FIELDS ? formsOf(schema, definitions) : [];
    const fresh = forms.filter((each) => !within.includes(each));
    const recurs = fresh.length < forms.length;
    const [form = {}] = recurs ? fresh.toSorted((a, b) => openness(a) - openness(b)) : fresh;
    const inner = (wanted: ValueSchema | false) => blank(wanted, [...within, form]);

    const [choice] = choicesOf(form) ?? [];
    if (choice !== undefined) return leaf(form, JSON.stringify(choice));
    switch (form.type) {
      case 'object':
        return {
          ...leaf(form),
          members: new Map(form.required?.map((name) => [name, inner(memberSchema(form, name))])),
        };
      case 'array': {
        const length = Math.min(form.minItems ?? 0, (form.prefixItems?.length ?? 0) + MOST_BLANK_ITEMS);
        return { ...leaf(form), items: Array.from({ length }, (_, index) => inner(itemSchema(form, index))) };
      }
      case 'integer':
      case 'number':
        return leaf(form, String(form.minimum ?? 0));
      case 'boolean':
        return leaf(form, 'false');
      case 'null':
        return leaf(form, 'null');
      default:
        return leaf(form);
    }
  }
  return blank(root, []);
}

/** Undefined while the text is not exactly a value of its type. */
export function parseText({ form, text }: Draft): Json | undefined {
  if (isText(form)) return text;
  return form.type === 'integer' || form.type === 'number' ? exactNumber(text) : exactJson(text);
}

/** For a draft whose every field is valid. */
export function valueOf(draft: Draft): Json {
  const { form, items, members, entries } = draft;
  if (form.type === 'array') return items.map(valueOf);
  if (form.type !== 'object') return parseText(draft) ?? null;
  return Object.fromEntries([...members, ...entries].map(([key, member]) => [key, valueOf(member)]));
}
