import { OPERATION_STATUSES, REQUEST_KINDS } from '@tokenward/contracts';
import { closed } from '@tokenward/schemas';
import Type, { type Static } from 'typebox';
import { StoredInput } from '../assistants/assistants.schema.js';
import { FileInfo } from './files.schema.js';
import { Limit } from '../platform/http/paging.js';
import { AnyObject, Digest, Name, nullable, Strings, UUID } from '../platform/http/common.schema.js';

const Status = Type.Enum([...OPERATION_STATUSES]);

export const NewOperation = closed({ assistant: Name, action: Name, input: Type.Unknown() });
export type NewOperation = Static<typeof NewOperation>;

export const OperationQuery = closed({
  status: Type.Optional(Status),
  assistant: Type.Optional(Name),
  action: Type.Optional(Name),
  cursor: Type.Optional(Type.String({ pattern: `^\\d{1,14}_${UUID.source.slice(1)}` })),
  limit: Limit,
});
export type OperationQuery = Static<typeof OperationQuery>;

export const Request = Type.Object({
  kind: Type.Enum([...REQUEST_KINDS]),
  fingerprint: Type.String(),
  ordinal: Type.Integer(),
  title: Type.String(),
  description: Type.String(),
  expires_at: Type.String(),
  url: Type.String({ description: 'Where a person answers. It carries no authority.' }),
  input: Type.Record(Type.String(), Type.Unknown(), {
    description: 'What the Action was really called with.',
  }),
  hosts: Type.Array(Type.String(), { description: 'The reviewed hosts that the Assistant may reach.' }),
  done_before_at: Type.Optional(
    Type.String({ description: 'When the same call last wrote, if that was just now.' }),
  ),
  label: Type.Optional(Type.String()),
  required: Type.Optional(Type.Boolean()),
  placeholder: Type.Optional(nullable(Type.String())),
  min_length: Type.Optional(Type.Integer()),
  max_length: Type.Optional(Type.Integer()),
  options: Type.Optional(
    Type.Array(
      Type.Object({ value: Type.String(), label: Type.String(), description: nullable(Type.String()) }),
    ),
  ),
  min_selections: Type.Optional(Type.Integer()),
  max_selections: Type.Optional(Type.Integer()),
  stored_input: Type.Optional(Type.String()),
  destination: Type.Optional(
    Type.Object(StoredInput.properties, { description: 'What the manifest says of the Stored Input.' }),
  ),
});
export type Request = Static<typeof Request>;

export const Response = closed({
  fingerprint: Digest,
  value: Type.Optional(
    Type.Union([Type.Boolean(), Type.String(), Strings], { description: '`true` for an approval.' }),
  ),
  password: Type.Optional(Type.String({ maxLength: 1024 })),
  code: Type.Optional(Type.String({ maxLength: 16 })),
  assertion: Type.Optional(AnyObject),
  deny: Type.Optional(Type.Literal(true)),
});
export type Response = Static<typeof Response>;

export const Settlement = closed({
  outcome: Type.Enum(['occurred', 'not_occurred']),
  result: Type.Optional(AnyObject),
});
export type Settlement = Static<typeof Settlement>;

/** What a list shows. The input and the result may each be large, so they come only with a single operation. */
export const OperationSummary = Type.Object({
  id: Type.String(),
  assistant: Type.String(),
  action: Type.String(),
  status: Status,
  caller: Type.Object({
    kind: Type.Enum(['person', 'agent', 'verifier']),
    id: Type.String(),
    name: Type.String(),
  }),
  error: Type.Optional(Type.Object({ code: Type.String(), message: Type.String() })),
  attempts: Type.Integer(),
  created_at: Type.String(),
  updated_at: Type.String(),
});
export type OperationSummary = Static<typeof OperationSummary>;

export const Operation = Type.Object({
  ...OperationSummary.properties,
  input: AnyObject,
  file: Type.Optional(FileInfo),
  request: Type.Optional(Request),
  result: Type.Optional(AnyObject),
});
export type Operation = Static<typeof Operation>;
