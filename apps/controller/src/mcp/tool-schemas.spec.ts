import { expect, it } from '@jest/globals';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import type { ActionContract, ObjectSchema, ValueSchema } from '@tokenward/contracts';
import { validateValue } from '@tokenward/schemas';
import { toolSchemas } from './tool-schemas.js';

function clientTakes(schema: unknown, value: unknown) {
  try {
    return new AjvJsonSchemaValidator().getValidator(JSON.parse(JSON.stringify(schema)))(value).valid;
  } catch {
    return false;
  }
}

const text = { type: 'string' } as const;

it.each<[string, ValueSchema, unknown]>([
  ['a tuple', { type: 'array', prefixItems: [text], items: false }, ['a']],
  ['a tuple with a rest', { type: 'array', prefixItems: [text], items: { type: 'null' } }, ['a', null]],
  ['a decimal step', { type: 'number', multipleOf: 0.01 }, 19.99],
  ["RE2's pattern", { ...text, pattern: '(?i)^a\\z' }, 'A'],
  ['an address with an accent', { ...text, format: 'email' }, 'zoë@example.com'],
  ['a part of a second', { ...text, format: 'duration' }, 'PT0.5S'],
  ['a URL with an accent', { ...text, format: 'uri' }, 'https://example.com/é'],
])(
  "a client takes a result with %s, which it would refuse by the contract's own schema",
  (_, type, value) => {
    const schema: ObjectSchema = {
      ...{ type: 'object', properties: { value: { $ref: '#/$defs/Value' } }, additionalProperties: false },
      $defs: { Value: { anyOf: [type, { type: 'null' }] } },
    };
    const { outputSchema } = toolSchemas(
      { input_schema: schema, output_schema: schema } as ActionContract,
      2,
    );
    expect(validateValue(schema, { value }, 'result').ok).toBe(true);
    expect([clientTakes(outputSchema, { value }), clientTakes(schema, { value })]).toEqual([true, false]);
    expect(clientTakes(outputSchema, { value: true })).toBe(false);
  },
);
