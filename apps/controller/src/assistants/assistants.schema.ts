import { CONTRACT_LIMITS, OAUTH_PROBLEMS, REFRESH_INTERRUPTED } from '@tokenward/contracts';
import { closed } from '@tokenward/schemas';
import Type, { type Static } from 'typebox';
import { Email } from '../identity/people.schema.js';
import { AnyObject, Digest, Name, nullable, Strings } from '../platform/http/common.schema.js';
import { PageQuery } from '../platform/http/paging.js';

export const Action = Type.Object({
  assistant: Type.String(),
  id: Type.String(),
  description: Type.String(),
  effect: Type.Enum(['read_only', 'mutating']),
  integrations: Strings,
  stored_inputs: Strings,
  input_files: Strings,
  human_requests: Strings,
  planned: Type.Boolean({ description: 'Its writes are held until a person or a rule approves them.' }),
  limits: Type.Optional(
    Type.Object(
      {
        calls: Type.Optional(Type.Integer()),
        cpu_seconds: Type.Optional(Type.Integer()),
        seconds: Type.Optional(Type.Integer()),
      },
      { description: "What it declares in place of an attempt's usual limits." },
    ),
  ),
  unchecked_post: Type.Boolean({
    description: "It is read-only by its creator's word, and can send a POST with a Stored Input.",
  }),
  remote_tool: Type.Optional(
    Type.Object(
      {
        url: Type.String(),
        name: Type.String(),
        read_hint: Type.Boolean({ description: 'Its server says that it only reads.' }),
      },
      {
        description:
          "The MCP server's tool that it calls. It is `read_only` only if an owner has marked it so.",
      },
    ),
  ),
  input_schema: Type.Unsafe<object>(AnyObject),
  output_schema: Type.Unsafe<object>(AnyObject),
  request: Type.Optional(
    Type.Object(
      { kind: Type.String(), method: Type.Optional(Type.String()), url: Type.String() },
      { description: 'What it sends, if it has no code.' },
    ),
  ),
});
export type Action = Static<typeof Action>;

export const Mode = Type.Enum(['shared', 'personal'], {
  description: "A personal one is each person's own, and its state here is that of the caller's.",
});
export type Mode = Static<typeof Mode>;

export const ModeChoice = closed({ mode: Mode });
export type ModeChoice = Static<typeof ModeChoice>;

export const ConnectedBy = nullable(
  Type.String({ description: 'The email of the person who connected it.' }),
);

const NotCaller = Type.Boolean({ description: 'Nobody approves what they, or a key of theirs, asked for.' });

export const ApproversChoice = closed({
  people: Type.Optional(
    Type.Array(Email, {
      description: 'Without it, any member or owner may approve, and a user their own.',
      minItems: 1,
      maxItems: 100,
    }),
  ),
  not_caller: Type.Optional(NotCaller),
});
export type ApproversChoice = Static<typeof ApproversChoice>;

export const Integration = Type.Object({
  provider: Type.String(),
  mode: Mode,
  scopes: Strings,
  state: Type.Enum(['connected', 'not_connected', 'needs_reconnect']),
  account: nullable(Type.String({ description: 'The name that the provider gives the connected account.' })),
  pasted: Type.Boolean({ description: 'It was connected with a pasted token, and not with OAuth.' }),
  problem: nullable(
    Type.Enum([...OAUTH_PROBLEMS, REFRESH_INTERRUPTED], {
      description:
        'It is connected, but its last refresh failed, so calls may. Connecting again does not help. `refresh_interrupted` is instead why it needs reconnecting.',
    }),
  ),
  missing_scopes: Type.Array(Type.String(), { description: 'Declared, but not granted.' }),
  disabled_scopes: Type.Array(Type.String(), { description: 'Declared, but not enabled by the operator.' }),
  affected_actions: Type.Array(Type.String(), { description: 'Those that may need one of these scopes.' }),
  new_routes: Type.Array(
    Type.Object({ method: Type.String(), path: Type.String(), title: Type.Optional(Type.String()) }),
    { description: 'Writes that its scopes have gained. They stay shut until a person confirms them.' },
  ),
  connected_by: ConnectedBy,
  connected_at: nullable(Type.String()),
  connect_url: Type.String({ description: 'A page of ours where a person connects it.' }),
});
export type Integration = Static<typeof Integration>;

export const StoredInput = Type.Object({
  id: Type.String(),
  label: Type.String(),
  description: Type.String(),
  host: Type.String({ description: 'The only host that gets it.' }),
  help_url: Type.Optional(Type.String()),
});
export type StoredInput = Static<typeof StoredInput>;

export const Assistant = Type.Object({
  id: Type.String(),
  manifest_id: Type.String({ description: 'It differs from `id` if it was installed under another.' }),
  version: Type.String(),
  digest: Type.String(),
  name: Type.String(),
  summary: Type.String(),
  description: Type.String(),
  genesis: Type.String({ description: 'Its guidance for the model.' }),
  creators: Strings,
  github: Type.String(),
  language: Type.Enum(['python', 'typescript', 'data']),
  reviewed: Type.Boolean({
    description: 'False if it was installed with the token that `tokenward login` stores.',
  }),
  paused: Type.Boolean(),
  approvers: Type.Object({ people: nullable(Strings), not_caller: NotCaller }),
  spec: Type.Integer(),
  allowed_hosts: Strings,
  reads: Type.Array(Type.String(), { description: "The POSTs that only read, by its creator's word." }),
  integrations: Type.Array(Integration),
  stored_inputs: Type.Array(
    Type.Object({ ...StoredInput.properties, mode: Mode, held: Type.Boolean(), connected_by: ConnectedBy }),
  ),
  actions: Type.Array(Action),
  libraries: Type.Array(Type.Object({ name: Type.String(), version: Type.String() }), {
    description: 'Those in its package, as each of them names itself there.',
  }),
});
export type Assistant = Static<typeof Assistant>;

export const AssistantsQuery = closed({
  ...PageQuery.properties,
  schemas: Type.Optional(
    Type.Enum(['true', 'false'], { description: "With `false`, each Action's two schemas come empty." }),
  ),
});
export type AssistantsQuery = Static<typeof AssistantsQuery>;

export const Runtime = Type.Object({
  python: nullable(
    Type.Object(
      {
        version: Type.String({ description: 'Such as `3.12`.' }),
        platform: Type.String({ description: "A wheel's platform tag, such as `manylinux_2_36_x86_64`." }),
      },
      { description: 'What to take wheels for. Null where Python Actions cannot run.' },
    ),
  ),
});
export type Runtime = Static<typeof Runtime>;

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

export const Alias = closed({
  as: Type.Optional(
    Type.String({
      description: 'Installs it under this id, with credentials of its own.',
      maxLength: 200,
      'x-tidy': 'trim',
    }),
  ),
});
export type Alias = Static<typeof Alias>;

export const Source = closed({ bundled: Type.Optional(Name), ...Alias.properties });
export type Source = Static<typeof Source>;

export const Bundled = Type.Object({
  id: Type.String(),
  version: Type.String(),
  name: Type.String(),
  summary: Type.String(),
});
export type Bundled = Static<typeof Bundled>;

export const Selection = closed({
  digest: Digest,
  confirmation: Type.Optional(Digest),
  alias: Type.Optional(
    Type.Boolean({ description: "It is meant to be installed under another id than its manifest's." }),
  ),
  marked_reads: Type.Optional(
    Type.Array(Name, {
      maxItems: CONTRACT_LIMITS[2].actions,
      description:
        "All the remote tools that are to count as reads, by their Actions' ids. Only an owner may add one, with the review's `confirmation`. Unless said, the tools that have not changed keep their marks.",
    }),
  ),
  keep_credentials: Type.Optional(
    Type.Boolean({
      description:
        "Whether the review's `replaces.credentials` follow. Unless said, they do not to other creators.",
    }),
  ),
});
export type Selection = Static<typeof Selection>;

export const Version = Type.Object({
  version: Type.String(),
  digest: Type.String(),
  uploaded_at: Type.String(),
  installed: Type.Boolean(),
});
export type Version = Static<typeof Version>;
