import { HTTP_METHODS } from '@tokenward/contracts';
import { closed } from '@tokenward/schemas';
import Type, { type Static } from 'typebox';
import { PROOF } from '../identity/people.schema.js';
import { Name, Time, Uuid } from '../platform/http/common.schema.js';

const Value = Type.String({ maxLength: 2048 });

export const RuleDraft = closed({
  effect: Type.Enum(['allow', 'deny'], { description: 'Deny wins.' }),
  assistant: Name,
  action: Type.Optional(Name),
  key_id: Type.Optional(Uuid),
  host: Type.Optional(Type.String({ maxLength: 253 })),
  method: Type.Optional(Type.Enum([...HTTP_METHODS])),
  path: Type.Optional(
    Type.String({
      description:
        'A segment may hold one parameter: `*` is any text in it, `#` is digits, and `**` is one or more segments with no colon. `{*}` and `{**}` also take encoded slashes, and `{**}` colons. A final slash matches only a final slash.',
      maxLength: 2048,
    }),
  ),
  query: Type.Optional(
    Type.Unsafe<Record<string, string | string[]>>({
      description:
        "Each parameter's values, or `*` for any. An allow rule fits no parameter that it does not name.",
      type: 'object',
      maxProperties: 32,
      additionalProperties: Type.Union([Value, Type.Array(Value, { minItems: 1, maxItems: 100 })]),
    }),
  ),
  body: Type.Optional(Type.Record(Type.String(), Type.Unknown(), { description: 'A JSON Schema.' })),
  limit: Type.Optional(
    closed({
      count: Type.Integer({ minimum: 1, maximum: 1_000_000 }),
      seconds: Type.Integer({ minimum: 1, maximum: 366 * 86_400 }),
    }),
  ),
  expires_at: Type.Optional(Time),
  personal: Type.Optional(
    Type.Boolean({ description: "By an owner: for their own accounts only, as anybody else's is." }),
  ),
});
export type RuleDraft = Static<typeof RuleDraft>;

export const NewRule = closed({
  ...RuleDraft.properties,
  ...PROOF,
});
export type NewRule = Static<typeof NewRule>;

export const Rule = Type.Object({
  id: Type.String(),
  ...RuleDraft.properties,
  key_name: Type.Optional(Type.String()),
  personal: Type.Boolean({ description: "It covers only its maker's own accounts, and only they see it." }),
  used: Type.Optional(Type.Integer({ description: 'The writes that now count towards its limit.' })),
  active: Type.Boolean({
    description:
      'False once it has expired or, if it allows on shared accounts, while its maker is no owner.',
  }),
  created_by: Type.String(),
  created_at: Type.String(),
});
export type Rule = Static<typeof Rule>;
