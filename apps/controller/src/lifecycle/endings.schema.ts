import { closed } from '@tokenward/schemas';
import Type, { type Static } from 'typebox';
import { Connection } from '../connections/connections.schema.js';

export const RevokeEverything = closed({
  connections: Type.Optional(
    Type.Boolean({ description: 'With `false`, connections and Stored Inputs stay.' }),
  ),
  keys: Type.Optional(Type.Boolean({ description: 'With `false`, keys stay. Audit keys always do.' })),
});
export type RevokeEverything = Static<typeof RevokeEverything>;

const Forgotten = Type.Array(Connection, {
  description:
    'The pasted tokens and Stored Inputs that have ended here, and work until a person revokes them at their provider.',
});

export const Revoked = Type.Object({
  forgotten: Forgotten,
  connections: Type.Integer(),
  stored_inputs: Type.Integer(),
  keys: Type.Integer(),
});
export type Revoked = Static<typeof Revoked>;

export const Departure = Type.Object({
  forgotten: Forgotten,
  without_approvers: Type.Array(Type.String(), {
    description: 'The Assistants whose last named approver they were.',
  }),
  shared: Type.Array(Connection, {
    description: 'What they had connected for everybody. It goes on working.',
  }),
});
export type Departure = Static<typeof Departure>;

export const DeletionQuery = closed({
  confirm: Type.String({ description: "The workspace's id.", maxLength: 64 }),
});
