import { choice, fieldsOf, type Member, type Shape, underlying, unsupported, valuesOf } from './shapes.js';

/** Gives nothing when its arguments are not what it works on. */
type Utility = (first: Shape, second?: Shape) => Shape | undefined;

const array: Utility = (items) => ({ kind: 'array', items: () => items });
const object = (fields: Member[] | undefined): Shape | undefined => fields && { kind: 'object', fields };

const withPresence =
  (optional: boolean): Utility =>
  (type) =>
    object(fieldsOf(type)?.map((field) => ({ ...field, optional })));

const selectFields =
  (keeps: boolean): Utility =>
  (type, keys) => {
    const names = valuesOf(keys);
    return names && object(fieldsOf(type)?.filter(({ name }) => names.includes(name) === keeps));
  };

const selectValues =
  (keeps: boolean): Utility =>
  (type, others) => {
    const named = valuesOf(others);
    return named && choice(valuesOf(type)?.filter((value) => named.includes(value) === keeps) ?? []);
  };

const record: Utility = (keys, type) => {
  const names = valuesOf(keys);
  const values = type && underlying(type);
  if (values?.kind === 'unsupported' && values.detail === 'never') return object([]);
  if (!names || !type) return unsupported('dictionary', '');
  return object(names.map((name) => ({ name: String(name), type, optional: false })));
};

/** The generic types of TypeScript's own library that keep a type inside the subset. */
export const UTILITIES = new Map<string, Utility>([
  ['Array', array],
  ['ReadonlyArray', array],
  ['Readonly', (type) => type],
  ['NonNullable', (type) => type],
  ['Partial', withPresence(true)],
  ['Required', withPresence(false)],
  ['Pick', selectFields(true)],
  ['Omit', selectFields(false)],
  ['Extract', selectValues(true)],
  ['Exclude', selectValues(false)],
  ['Record', record],
]);

/** `A & B`, of objects with no field in common. */
export function intersect(shapes: Shape[]): Shape | undefined {
  const lists = shapes.map(fieldsOf);
  if (!lists.every((fields) => fields !== undefined)) return undefined;
  const fields = [...new Set(lists.flat())];
  return new Set(fields.map(({ name }) => name)).size === fields.length ? object(fields) : undefined;
}
