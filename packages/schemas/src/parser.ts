import { Ajv, type ErrorObject } from 'ajv';
import Type, { type Static, type TObject, type TProperties, type TSchema } from 'typebox';

export type Parsed<T> = { ok: true; value: T } | { ok: false; problem: string };

// Checking our own schemas, and tidying the code made from them, would take longer than most commands use them for.
const ajv = new Ajv({
  strict: false,
  ownProperties: true,
  meta: false,
  validateSchema: false,
  code: { optimize: false },
});

/** An object schema that refuses unknown members. */
export function closed<P extends TProperties>(properties: P, options: { title?: string } = {}): TObject<P> {
  return Type.Object(properties, { ...options, additionalProperties: false });
}

/** Checks outside data against one of our own schemas, compiled on first use. The problem never quotes a value. */
export function parser<S extends TSchema>(schema: S, root = 'value'): (value: unknown) => Parsed<Static<S>> {
  return (value) => {
    const validate = ajv.compile<Static<S>>(schema);
    return validate(value)
      ? { ok: true, value }
      : { ok: false, problem: describeError(validate.errors?.[0], root) };
  };
}

/** One Ajv error in plain words, such as `input.records.0.ttl must be >= 60`. */
function describeError(error: ErrorObject | undefined, root: string): string {
  if (!error) return `${root} is not valid`;
  const place = root + error.instancePath.replaceAll('/', '.');
  switch (error.keyword) {
    case 'required':
      return `${place}.${String(error.params.missingProperty)} is required`;
    case 'additionalProperties':
      return `${place} has the unknown member ${JSON.stringify(String(error.params.additionalProperty).slice(0, 64))}`;
    case 'enum':
      return `${place} must be one of ${JSON.stringify(error.params.allowedValues)}`;
    default:
      return `${place} ${error.message ?? 'is not valid'}`;
  }
}
