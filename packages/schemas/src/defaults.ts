import {
  itemSchema,
  type Json,
  type JsonObject,
  LIMITS,
  memberSchema,
  type ObjectSchema,
  type ValueSchema,
} from '@tokenward/contracts';
import { Fitting, isJsonObject } from './fitting.js';
import { Work, WorkExceeded } from './work.js';

const STEPS_PER_MEMBER = 16;

/**
 * A copy of a valid input, with each absent member's `default` filled in. Under a union, the first type that fits
 * gives the defaults. Throws a `RangeError` if they would add more than an input may hold.
 */
export function withDefaults(schema: ObjectSchema, input: JsonObject): JsonObject {
  const work = new Work();
  const fitting = new Fitting(schema.$defs, work);
  let added = 0;

  // `within` holds the members whose defaults are being filled in: a recursive one would otherwise never end.
  function fill(wanted: ValueSchema | false, value: Json, within: ValueSchema[]): Json {
    const form = wanted && typeof value === 'object' && value !== null && fitting.formOf(wanted, value);
    if (!form) return value;
    if (form.type === 'array' && Array.isArray(value))
      return value.map((item, index) => fill(itemSchema(form, index), item, within));
    return form.type === 'object' && isJsonObject(value) ? fillObject(form, value, within) : value;
  }

  function fillObject(form: ObjectSchema, value: JsonObject, within: ValueSchema[]): JsonObject {
    const members = Object.entries(value).map(([name, member]): [string, Json] => [
      name,
      fill(memberSchema(form, name), member, within),
    ]);
    for (const [name, member] of Object.entries(form.properties ?? {})) {
      work.charge(STEPS_PER_MEMBER);
      if (member.default === undefined || Object.hasOwn(value, name) || within.includes(member)) continue;
      const text = JSON.stringify(member.default);
      added += name.length + text.length;
      if (added > LIMITS.inputBytes || within.length > LIMITS.schemaDepth) throw new WorkExceeded();
      members.push([name, fill(member, JSON.parse(text) as Json, [...within, member])]);
    }
    return Object.fromEntries(members);
  }

  try {
    return fillObject(schema, input, []);
  } catch (error) {
    if (!(error instanceof WorkExceeded)) throw error;
    throw new RangeError('The input is too large once its defaults are filled in; send fewer items.', {
      cause: error,
    });
  }
}
