import Type, { type Static } from 'typebox';
import { AnyObject, nullable, Strings } from '../http/shapes.js';

export const Action = Type.Object({
  assistant: Type.String(),
  id: Type.String(),
  description: Type.String(),
  effect: Type.Enum(['read_only', 'mutating']),
  integrations: Strings,
  stored_inputs: Strings,
  input_files: Strings,
  human_requests: Strings,
  input_schema: Type.Unsafe<object>(AnyObject),
  output_schema: Type.Unsafe<object>(AnyObject),
});
export type Action = Static<typeof Action>;

export const Integration = Type.Object({
  provider: Type.String(),
  scopes: Strings,
  state: Type.Enum(['connected', 'not_connected', 'needs_reconnect']),
  missing_scopes: Type.Array(Type.String(), { description: 'Declared, but not granted by the person.' }),
  connected_at: nullable(Type.String()),
  connect_url: Type.String({ description: 'A page of ours where a person connects it.' }),
});
export type Integration = Static<typeof Integration>;

export const Assistant = Type.Object({
  id: Type.String(),
  version: Type.String(),
  digest: Type.String(),
  name: Type.String(),
  summary: Type.String(),
  description: Type.String(),
  creators: Strings,
  github: Type.String(),
  language: Type.Enum(['python', 'typescript']),
  allowed_hosts: Strings,
  integrations: Type.Array(Integration),
  actions: Type.Array(Action),
});
export type Assistant = Static<typeof Assistant>;

export const Diagnostic = Type.Object({
  file: Type.String(),
  line: Type.Integer(),
  code: Type.String(),
  message: Type.String(),
});

export const Installation = Type.Object({
  id: Type.String(),
  version: Type.String(),
  digest: Type.String(),
  contract: Type.Unsafe<object>(AnyObject),
  warnings: Type.Array(Diagnostic),
});
export type Installation = Static<typeof Installation>;
