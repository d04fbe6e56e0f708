import { closed } from '@tokenward/schemas';
import Type, { type Static } from 'typebox';
import { Label, nullable, Strings, Time, Uuid } from '../platform/http/common.schema.js';
import { SearchQuery } from '../platform/http/paging.js';

const ActionPattern = Type.String({
  pattern: '^[a-z0-9-]{1,40}/([a-z0-9-]{1,64}|\\*)$',
  'x-tidy': 'lowercase',
  'x-expected': 'assistant/action or assistant/*',
});

export const NewKey = closed({
  name: Label,
  actions: Type.Optional(
    Type.Array(ActionPattern, {
      description: 'Each is `assistant/action` or `assistant/*`. Without it the key may call every Action.',
      minItems: 1,
      maxItems: 256,
    }),
  ),
  expires_at: Type.Optional(Time),
  rate_limit: Type.Optional(
    Type.Integer({ description: 'Operations a minute; 600 by default.', minimum: 1, maximum: 1_000_000 }),
  ),
  service: Type.Optional(
    Type.Boolean({
      description:
        "By an owner: the workspace's own key, which outlives its maker and reaches shared accounts only.",
    }),
  ),
  audit: Type.Optional(
    Type.Boolean({ description: 'A service key that reads the audit log, and nothing else.' }),
  ),
});
export type NewKey = Static<typeof NewKey>;

export const KeysQuery = closed({
  ...SearchQuery.properties,
  owner: Type.Optional(
    Type.Union([Uuid, Type.Literal('none')], {
      description: "A person's id, or `none` for the keys that are neither a person's nor the workspace's.",
    }),
  ),
});
export type KeysQuery = Static<typeof KeysQuery>;

export const Key = Type.Object({
  id: Type.String(),
  name: Type.String(),
  owner: nullable(
    Type.String({ description: 'The email of the person who made it, and with whom it ends.' }),
  ),
  service: Type.Boolean(),
  audit: Type.Boolean(),
  client: nullable(
    Type.Object(
      { name: Type.String(), redirect_host: Type.String() },
      {
        description:
          'The MCP client that signed in for it: what it calls itself, and where its access was sent.',
      },
    ),
  ),
  paused: Type.Boolean(),
  paused_by_owner: Type.Boolean({ description: 'Only an owner can resume it.' }),
  actions: nullable(Strings),
  rate_limit: Type.Integer(),
  expires_at: nullable(Type.String()),
  created_at: Type.String(),
  last_used_at: nullable(Type.String({ description: 'To within a minute.' })),
});
export type Key = Static<typeof Key>;

export const CreatedKey = Type.Object({
  ...Key.properties,
  key: Type.String({ description: 'Shown only here.' }),
  mcp_url: Type.String(),
});
export type CreatedKey = Static<typeof CreatedKey>;

export const CurrentKey = Type.Object({ id: Type.String(), name: Type.String(), workspace: Type.String() });
