import { AUDIT_EVENT_TYPES } from '@tokenward/contracts';
import { closed } from '@tokenward/schemas';
import Type, { type Static } from 'typebox';
import { Limit, searchText } from '../platform/http/paging.js';
import { AnyObject, nullable, Time, Uuid } from '../platform/http/common.schema.js';

export const AuditCursor = Type.String({
  description: 'The sequence number of the event to go on from, which is itself left out.',
  pattern: '^\\d{1,15}$',
  'x-expected': 'the cursor or next_cursor of a page',
});

export const AuditQuery = closed({
  operation: Type.Optional(Uuid),
  type: Type.Optional(Type.Enum([...AUDIT_EVENT_TYPES])),
  actor: Type.Optional(Uuid),
  since: Type.Optional(Time),
  until: Type.Optional(Time),
  q: searchText("Text in an event's details."),
  order: Type.Optional(Type.Enum(['oldest', 'newest'])),
  cursor: Type.Optional(AuditCursor),
  limit: Limit,
});
export type AuditQuery = Static<typeof AuditQuery>;

export const ExportQuery = closed({ format: Type.Optional(Type.Enum(['jsonl', 'csv'])) });
export type ExportQuery = Static<typeof ExportQuery>;

export const AuditEntry = Type.Object({
  id: Type.String(),
  sequence: Type.Integer(),
  type: Type.String(),
  at: Type.String(),
  operation_id: nullable(Type.String()),
  workspace: Type.String(),
  details: AnyObject,
  hash: Type.String(),
  names: Type.Record(Type.String(), Type.String(), {
    description:
      'By id, the names of the people, keys, rules, webhooks and operations in it. The hash does not cover them.',
  }),
});
export type AuditEntry = Static<typeof AuditEntry>;

export const AuditPage = Type.Object({
  items: Type.Array(AuditEntry),
  next_cursor: nullable(Type.String()),
  cursor: Type.String({
    description: 'Where to follow the log from, oldest first. Unlike `next_cursor` it is never null.',
  }),
});
export type AuditPage = Static<typeof AuditPage>;

export const Verification = Type.Object({
  ok: Type.Boolean(),
  events: Type.Integer({ description: 'How many events verified.' }),
  head: Type.String({ description: '`SEQUENCE:HASH` of the last of them. Keep a copy elsewhere.' }),
  broken_at: Type.Optional(
    Type.Integer({ description: 'The first sequence number that is wrong or missing.' }),
  ),
});
export type Verification = Static<typeof Verification>;

export const Hour = Type.Object({
  at: Type.String(),
  calls: Type.Integer({ description: 'Provider calls sent.' }),
  refusals: Type.Integer({ description: 'Calls refused, and replies discarded for an echo.' }),
  latency_ms: nullable(
    Type.Integer({ description: "The median of the providers' reply times, to two digits." }),
  ),
});
export type Hour = Static<typeof Hour>;
