import { OPERATION_STATUSES, REQUEST_KINDS, WRITE_STATES } from '@tokenward/contracts';
import { closed } from '@tokenward/schemas';
import Type, { type Static } from 'typebox';
import { PROOF } from '../identity/people.schema.js';
import { StoredInput } from '../assistants/assistants.schema.js';
import { FileInfo } from './files.schema.js';
import { Limit, searchText } from '../platform/http/paging.js';
import {
  AnyObject,
  Digest,
  Name,
  nullable,
  Strings,
  Time,
  UUID,
  Uuid,
} from '../platform/http/common.schema.js';
import { RuleDraft } from '../rules/rules.schema.js';

const Status = Type.Enum([...OPERATION_STATUSES]);

export const NewOperation = closed({ assistant: Name, action: Name, input: Type.Unknown() });
export type NewOperation = Static<typeof NewOperation>;

export const OperationQuery = closed({
  status: Type.Optional(Status),
  assistant: Type.Optional(Name),
  action: Type.Optional(Name),
  caller: Type.Optional(Uuid),
  since: Type.Optional(Time),
  until: Type.Optional(Time),
  wrote: Type.Optional(
    Type.Enum(['true', 'false'], { description: 'Whether a write was sent, or may have been.' }),
  ),
  q: searchText("Text in a write's title or path, in the input, or in a name."),
  withheld: Type.Optional(
    Type.Enum(['true', 'false'], {
      description: "With `false`, those on other people's own accounts are left out.",
    }),
  ),
  order: Type.Optional(Type.Enum(['newest', 'oldest'])),
  cursor: Type.Optional(
    Type.String({ pattern: `^\\d{1,14}_${UUID.source.slice(1)}`, 'x-expected': 'the next_cursor of a page' }),
  ),
  limit: Limit,
});
export type OperationQuery = Static<typeof OperationQuery>;

export const ReadQuery = closed({
  seen: Type.Optional(
    Type.String({
      description:
        'With `Prefer: wait`, the `attempts` of the last request that you saw, or 0. Any other request ends the wait at once.',
      pattern: '^\\d{1,9}$',
      'x-expected': 'a whole number',
    }),
  ),
});
export type ReadQuery = Static<typeof ReadQuery>;

export const Approver = Type.Object({
  person: Type.Optional(Type.String({ description: 'An email address.' })),
  rule: Type.Optional(Type.String()),
});

const Mailboxes = Type.Array(Type.Object({ address: Type.String(), name: Type.Optional(Type.String()) }));

const Mail = Type.Object({
  from: Mailboxes,
  to: Mailboxes,
  cc: Mailboxes,
  bcc: Mailboxes,
  subject: Type.String(),
  text: Type.Optional(Type.String()),
  html: Type.Optional(Type.String()),
  attachments: Type.Array(Type.Object({ name: Type.String(), type: Type.String(), bytes: Type.Integer() })),
  other: Type.Array(Type.Object({ name: Type.String(), value: Type.String() })),
});

export const Write = Type.Object({
  id: Type.String(),
  method: Type.String(),
  url: Type.String({ description: 'Of a write that had no plan, only the host and path are kept.' }),
  headers: Type.Record(Type.String(), Type.String()),
  body: Type.Optional(Type.String()),
  json: Type.Optional(Type.Boolean({ description: 'Whether `body` is JSON that every parser reads alike.' })),
  bytes: Type.Optional(Type.Integer({ description: 'The size of a body that is not text.' })),
  digest: Type.Optional(Type.String({ description: 'The SHA-256 of a body that is not text.' })),
  title: Type.String(),
  sentence: Type.Object(
    { template: Type.String(), values: Type.Record(Type.String(), Type.String()) },
    { description: 'The title in parts.' },
  ),
  mail: Type.Optional(
    Type.Array(Mail, { description: 'The messages in its body, if all of each was decoded.' }),
  ),
  mail_warning: Type.Optional(
    Type.Enum(['undecoded', 'stored'], { description: 'It is mail, of which the card cannot show all.' }),
  ),
  mail_source: Type.Optional(Type.String({ description: 'The MIME text of mail that is undecoded.' })),
  route: Type.Optional(Type.String({ description: "The catalog's path for it." })),
  before: Type.Optional(Type.Unknown({ description: 'The resource, as it was read while planning.' })),
  exists: Type.Optional(
    Type.Boolean({ description: 'Set if the resource was read. It is read again before the write is sent.' }),
  ),
  keyed: Type.Optional(
    Type.Boolean({
      description: "It carries the Action's declared idempotency key, and is sent again if no reply comes.",
    }),
  ),
  state: Type.Enum([...WRITE_STATES]),
  status: Type.Optional(Type.Integer({ description: "The provider's." })),
  approved_by: Type.Optional(Approver),
});
export type Write = Static<typeof Write>;

const count = Type.Integer();
export const WriteCounts = Type.Object({
  held: count,
  sent: count,
  rejected: count,
  unknown: count,
  skipped: count,
  not_reached: count,
});

const Option = Type.Object({
  value: Type.String(),
  label: Type.String(),
  description: nullable(Type.String()),
});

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
  accounts: Type.Array(
    Type.Object({
      name: Type.String(),
      account: Type.Optional(Type.String({ description: 'The name that the provider gives the account.' })),
      connected_by: Type.Optional(Type.String()),
      personal: Type.Boolean(),
    }),
    {
      description: 'The connections and Stored Inputs that the operation uses.',
    },
  ),
  barred: Type.Optional(
    Type.Enum(['not_approver', 'own_request', 'shared_input', 'paused'], {
      description: 'Why the person who reads this may not answer it.',
    }),
  ),
  approvers: Type.Optional(
    Type.Array(Type.String(), { description: 'For a person: those whom an owner has named.' }),
  ),
  untranslated: Type.Optional(
    Type.Boolean({ description: "Its text is the Action's own, which no review has seen." }),
  ),
  writes: Type.Optional(
    Type.Array(Write, { description: 'The plan, in the order in which it would be sent.' }),
  ),
  more_may_follow: Type.Optional(
    Type.Boolean({ description: 'The Action stopped planning before its end.' }),
  ),
  note: Type.Optional(Type.String({ description: "The Action's own words about the plan." })),
  again: Type.Optional(
    Type.Enum(['changed', 'diverged', 'forgot'], {
      description:
        'Why it follows another plan: a resource changed, the Action made other writes, or it did not replay one that was sent.',
    }),
  ),
  done_before_at: Type.Optional(
    Type.String({ description: 'When the same call last wrote, if that was just now.' }),
  ),
  label: Type.Optional(Type.String()),
  required: Type.Optional(Type.Boolean()),
  placeholder: Type.Optional(nullable(Type.String())),
  min_length: Type.Optional(Type.Integer()),
  max_length: Type.Optional(Type.Integer()),
  options: Type.Optional(Type.Array(Option)),
  min_selections: Type.Optional(Type.Integer()),
  max_selections: Type.Optional(Type.Integer()),
  stored_input: Type.Optional(Type.String()),
  destination: Type.Optional(
    Type.Object(StoredInput.properties, { description: 'What the manifest says of the Stored Input.' }),
  ),
});
export type Request = Static<typeof Request>;

export const GivenAnswer = Type.Object({
  ...Type.Pick(Request, ['title', 'label', 'untranslated']).properties,
  value: Type.Union([Type.String(), Strings]),
  options: Type.Optional(Type.Array(Option, { description: 'Those that were chosen.' })),
});
export type GivenAnswer = Static<typeof GivenAnswer>;

export const Response = closed({
  fingerprint: Digest,
  value: Type.Optional(
    Type.Union([Type.Boolean(), Type.String(), Strings], { description: '`true` for an approval.' }),
  ),
  ...PROOF,
  skip: Type.Optional(
    Type.Array(Type.String({ maxLength: 32 }), {
      description: "The ids of a plan's writes to leave out.",
      maxItems: 4_000,
    }),
  ),
  rules: Type.Optional(
    Type.Array(RuleDraft, { description: "Rules to make along with a plan's approval.", maxItems: 20 }),
  ),
  deny: Type.Optional(Type.Literal(true)),
  reason: Type.Optional(
    Type.String({
      description: 'With `deny`. The agent gets it.',
      maxLength: 1_000,
      pattern: '^([^\\p{Cc}\\p{Cs}]|\\s)*$',
      'x-expected': 'text with no control characters',
    }),
  ),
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
    person: Type.Optional(
      Type.String({ description: "For a person who reads it: the email of the key's owner." }),
    ),
  }),
  personal: Type.Boolean({ description: "It uses an account of its caller's own." }),
  withheld: Type.Optional(
    Type.Boolean({
      description: "It is another person's, so its input, request, writes and result are left out.",
    }),
  ),
  error: Type.Optional(Type.Object({ code: Type.String(), message: Type.String() })),
  write_counts: WriteCounts,
  first_write: Type.Optional(
    Type.String({ description: 'The title of its first write that was sent, or else of any.' }),
  ),
  approved_by: Type.Array(Approver),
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
  answers: Type.Optional(
    Type.Array(GivenAnswer, {
      description: 'What people typed or chose, but for secrets. No agent key gets it.',
    }),
  ),
  stop_requested: Type.Optional(
    Type.Boolean({
      description: 'It was asked to stop while it was writing. Its status says whether it did.',
    }),
  ),
  writes: Type.Array(Write),
  result: Type.Optional(AnyObject),
  result_files: Type.Optional(Type.Array(FileInfo, { description: 'They can be downloaded for a day.' })),
});
export type Operation = Static<typeof Operation>;

export const AttemptLog = Type.Object({
  attempt: Type.Integer(),
  printed: Type.Optional(Type.String({ description: 'The start of what the Action printed.' })),
  stack: Type.Optional(Type.String({ description: "Where it failed, in its creator's own files." })),
  withheld: Type.Optional(Type.Boolean({ description: 'It held a credential, so none of it was kept.' })),
  planning: Type.Optional(
    Type.Boolean({
      description: 'The attempt ended with a plan: its last writes were held, whatever it printed.',
    }),
  ),
});

export const Logs = Type.Object({
  items: Type.Array(AttemptLog, {
    description:
      'Oldest first. Each attempt runs the Action from its start, so it repeats what the last one printed.',
  }),
});
export type Logs = Static<typeof Logs>;
