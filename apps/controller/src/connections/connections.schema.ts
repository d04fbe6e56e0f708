import { closed } from '@tokenward/schemas';
import Type, { type Static } from 'typebox';
import { ConnectedBy, Mode } from '../assistants/assistants.schema.js';
import { Name, nullable, Uuid } from '../platform/http/common.schema.js';
import { PageQuery, SearchQuery } from '../platform/http/paging.js';

export const ConnectionsQuery = closed({
  ...SearchQuery.properties,
  assistant: Type.Optional(Name),
  person: Type.Optional(Type.String({ ...Uuid, description: 'Who connected it.' })),
  mode: Type.Optional(Mode),
});
export type ConnectionsQuery = Static<typeof ConnectionsQuery>;

export const RevocationsQuery = closed({ ...PageQuery.properties, assistant: Type.Optional(Name) });
export type RevocationsQuery = Static<typeof RevocationsQuery>;

export const Connection = Type.Object({
  id: Type.String(),
  kind: Type.Enum(['integration', 'stored_input']),
  assistant: Type.String(),
  name: Type.String({ description: "The provider's id, or the Stored Input's." }),
  mode: Mode,
  account: nullable(Type.String({ description: 'The name that the provider gives the account.' })),
  connected_by: ConnectedBy,
  pasted: Type.Boolean({ description: 'A person gave its secret, and only a person can revoke that.' }),
  broken: Type.Boolean({ description: 'The provider has ended it.' }),
  connected_at: Type.String(),
});
export type Connection = Static<typeof Connection>;
