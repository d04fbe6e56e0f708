import {
  itemSchema,
  type Json,
  type JsonObject,
  LIMITS,
  memberSchema,
  type ObjectSchema,
  type ValueSchema,
} from '@tokenward/contracts';
import { canonicalJson } from './canonical.js';
import { type At, Fitting, type Form, hasType, isJsonObject } from './fitting.js';
import { jsonProblem } from './json.js';
import type { Parsed } from './parser.js';
import { hasOneReading } from './plain-json.js';
import { own } from './pointer.js';
import { visible } from './text.js';
import { pathOf, validateValue } from './value.js';
import { Work, WorkExceeded } from './work.js';

const BOUNDS = { depth: LIMITS.schemaDepth, bytes: LIMITS.inputBytes, number: Number.MAX_SAFE_INTEGER };
const MAX_HINTS = 3;
const STEPS_PER_CHARACTER = 16;

/**
 * Validates a model's input, after mending each slip that has one plain meaning: JSON text in place of the value that
 * it spells, and null for an optional member that cannot be null. A part that is valid is never changed.
 */
export function mendSlips(schema: ObjectSchema, input: unknown): Parsed<JsonObject> {
  if (jsonProblem(input, 'input', BOUNDS)) return validateValue(schema, input, 'input');
  const mender = new Mender(schema);
  const checked = validateValue(schema, mender.mendInput(input as Json), 'input');
  if (checked.ok) return checked;
  return { ok: false, problem: [checked.problem, ...[...mender.hints].slice(0, MAX_HINTS)].join('; ') };
}

const depthOf = ({ parent }: At): number => (parent ? 1 + depthOf(parent) : 0);

class Mender {
  /** Why something that looks like a slip was left as it is. */
  readonly hints = new Set<string>();
  readonly #work = new Work();
  readonly #fitting: Fitting;

  constructor(private readonly schema: ObjectSchema) {
    this.#fitting = new Fitting(schema.$defs, this.#work);
  }

  mendInput(input: Json): Json {
    try {
      return this.#mend(this.schema, input, { key: 'input' });
    } catch (error) {
      if (!(error instanceof WorkExceeded)) throw error;
      return input;
    }
  }

  #mend(schema: ValueSchema | false, given: Json, at: At): Json {
    if (!schema || depthOf(at) > BOUNDS.depth || this.#fits(schema, given)) return given;
    const forms = this.#fitting.formsOf(schema);
    // Where free text is allowed, text that breaks a bound is still meant as text.
    const takesText = forms.some((form) => form.type === 'string' && !form.enum);
    const value = typeof given === 'string' && !takesText ? this.#parse(given, at) : given;
    // Text that spells a JSON string is left alone, as its quotes may be meant.
    if (typeof value === 'string') return given;

    const readings = forms
      .filter((form) => hasType(form, value))
      .map((form) => this.#within(form, value, at));
    // Even if it does not fit, the only reading has the fault that is worth naming.
    if (readings.length < 2) return readings.length === 1 ? (readings[0] as Json) : given;
    if (this.#fits(schema, value)) return value;
    const valid = readings.filter((reading) => this.#fits(schema, reading));
    const texts = valid.map(canonicalJson);
    this.#work.charge(texts.join().length * STEPS_PER_CHARACTER);
    if (new Set(texts).size < 2) return valid[0] ?? value;
    this.#hint(at, 'could be read in more than one way; give each member its own type');
    return given;
  }

  #within(form: Form, value: Json, parent: At): Json {
    if (form.type === 'array' && Array.isArray(value))
      return value.map((item, key) => this.#mend(itemSchema(form, key), item, { key, parent }));
    if (form.type !== 'object' || !isJsonObject(value)) return value;
    const isLeftOut = (name: string): boolean => {
      const declared = value[name] === null && own(form.properties, name);
      return declared ? !form.required?.includes(name) && !this.#fits(declared, null) : false;
    };
    this.#work.charge(Object.keys(value).length * STEPS_PER_CHARACTER);
    return Object.fromEntries(
      Object.entries(value)
        .filter(([key]) => !isLeftOut(key))
        .map(([key, member]) => [key, this.#mend(memberSchema(form, key), member, { key, parent })]),
    );
  }

  /** The value that the text spells exactly, or else the text. */
  #parse(text: string, at: At): Json {
    this.#work.charge((text.length + 64) * STEPS_PER_CHARACTER * 4);
    if (/^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
    let value: Json;
    try {
      value = JSON.parse(text) as Json;
    } catch {
      if (/^\s*[[{]/.test(text)) this.#hint(at, 'is text, and not valid JSON; send the value itself');
      return text;
    }
    if (!jsonProblem(value, '', BOUNDS) && hasOneReading(text)) return value;
    this.#hint(
      at,
      'is text that cannot be read exactly: it has too many digits or levels, or repeats a member',
    );
    return text;
  }

  #fits(schema: ValueSchema, value: Json): boolean {
    return this.#fitting.faults(schema, value, { key: '' }, 1).length === 0;
  }

  #hint(at: At, says: string): void {
    this.hints.add(`${visible(pathOf(at))} ${says}`);
  }
}
