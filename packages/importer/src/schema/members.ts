import { isTable } from '@tokenward/schemas';
import { stringsOf, tableOf } from '../loose.js';
import type { Form, Forms } from './forms.js';

/** What an object may hold. Each list has the schemas that must all hold. */
export interface Members {
  named: Map<string, unknown[]>;
  required: string[];
  /** For members that have no name here. */
  rest: unknown[] | false;
}

const STEPS_PER_MEMBER = 16;

const isUsable = (name: string): boolean => name !== '__proto__' && name.length <= 256 && name.isWellFormed();

export function membersOf(form: Form, forms: Forms): Members {
  const named = new Map<string, unknown[]>();
  const required = new Set<string>();
  for (const table of form) {
    const properties = Object.entries(tableOf(table.properties));
    const names = stringsOf(table.required);
    forms.charge(STEPS_PER_MEMBER * (1 + properties.length + names.length));
    for (const [name, schema] of properties) named.set(name, [...(named.get(name) ?? []), schema]);
    for (const name of names) required.add(name);
  }
  for (const name of required) if (!named.has(name)) named.set(name, []);

  const unusable = [...named.keys()].filter((name) => !isUsable(name));
  for (const name of unusable) named.delete(name);
  const stated = form.map((table) => table.additionalProperties);
  const isOpen = unusable.length > 0 || form.some((table) => table.patternProperties);
  const rest = isOpen ? [] : !stated.includes(false) && stated.filter(isTable);

  for (const [name, schemas] of named) {
    if (
      !forms
        .of(schemas)
        .every((each) => each.find((table) => table.readOnly !== undefined)?.readOnly === true)
    )
      continue;
    // A read-only member need not be sent, but a caller may pass back an object that it has read.
    required.delete(name);
    if (rest && rest.length === 0) named.delete(name);
  }
  return { named, required: [...required].filter((name) => named.has(name)), rest };
}

/** One object that takes what any of the forms takes, for a place where no union may stand. */
export function membersOfAny(options: Form[], forms: Forms): Members {
  const each = options.map((form) => membersOf(form, forms));
  const [first] = each;
  if (first && each.length === 1) return first;
  const choices = new Map<string, unknown[]>();
  for (const [name, allOf] of each.flatMap(({ named }) => [...named]))
    choices.set(name, [...(choices.get(name) ?? []), { allOf }]);
  return {
    named: new Map([...choices].map(([name, anyOf]) => [name, [{ anyOf }]])),
    required: first?.required.filter((name) => each.every(({ required }) => required.includes(name))) ?? [],
    rest: [],
  };
}
