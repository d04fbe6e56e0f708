import type { Checked, Format, ProjectFiles } from '@tokenward/contracts';
import type { Sandbox } from '@tokenward/sandbox';
import { closed, parser, type Parsed } from '@tokenward/schemas';
import Type, { type Static, type TSchema } from 'typebox';

// What a language front end found in an Assistant's source. It comes out of the sandbox, so it is
// untrusted. It is flat, so that neither checking nor reading it depends on how deep the types go.

/** `Type.Record` would leave unchecked a member whose name holds a line break. */
const table = <S extends TSchema>(member: S) =>
  Type.Unsafe<Record<string, Static<S>>>({ type: 'object', additionalProperties: member });

const Line = Type.Integer({ minimum: 1, maximum: 2 ** 31 });
const Place = closed({ file: Type.String(), line: Line });
export type Place = Static<typeof Place>;

const Detail = Type.String({ maxLength: 300 });

/** `null` stands for a value that is not a literal, or that JSON cannot carry exactly. */
const Scalar = Type.Union([Type.String(), Type.Number(), Type.Boolean(), Type.Null()]);
const Text = Type.Union([Type.String(), Type.Null()]);
const Scalars = table(Scalar);

/** An index into the report's `types`. */
const TypeIndex = Type.Integer({ minimum: 0 });

/** Where a type or field is written, when it has a place of its own. */
const at = Type.Optional(Place);

/** What the creator calls a type. One that contains itself has this name in `$defs`. */
const name = Type.Optional(Type.String());

const Field = closed({
  name: Type.String(),
  type: TypeIndex,
  optional: Type.Boolean(),
  /** As JSON text. */
  default: Type.Optional(Type.String()),
  at,
});
export type Field = Static<typeof Field>;

/** A description, some bounds, or `null` for anything else. */
const Note = Type.Union([Text, Scalars]);
export type Note = Static<typeof Note>;

const Form = Type.Enum([
  'missing',
  'unresolved',
  'union',
  'null',
  'tuple',
  'dictionary',
  'any',
  'bare_list',
  'presence',
  'context',
  'constant',
  'vast',
  'function',
  'no_result',
  // A finding already says why it cannot be read.
  'explained',
  'other',
]);
export type Form = Static<typeof Form>;

const TypeNode = Type.Union([
  closed({ kind: Type.Enum(['string', 'integer', 'number', 'boolean', 'file', 'null', 'any']), at }),
  closed({ kind: Type.Literal('alias'), type: TypeIndex, notes: Type.Array(Note), name, at }),
  closed({ kind: Type.Literal('object'), fields: Type.Array(Field), name, at }),
  closed({
    kind: Type.Literal('map'),
    values: TypeIndex,
    keys: Type.Optional(TypeIndex),
    fields: Type.Optional(Type.Array(Field)),
    at,
  }),
  closed({ kind: Type.Literal('array'), items: TypeIndex, at }),
  closed({
    kind: Type.Literal('tuple'),
    items: Type.Array(TypeIndex),
    /** How many of the items must be there, if not all. */
    required: Type.Optional(Type.Integer({ minimum: 0 })),
    rest: Type.Optional(TypeIndex),
    at,
  }),
  closed({ kind: Type.Literal('union'), options: Type.Array(TypeIndex), at }),
  closed({ kind: Type.Literal('choice'), values: Type.Array(Scalar), at }),
  closed({ kind: Type.Literal('unsupported'), form: Form, detail: Detail, at }),
]);
export type TypeNode = Static<typeof TypeNode>;

const List = Type.Union([Type.Array(Scalar), Type.Null()]);
const Members = Type.Union([table(Type.Union([Scalar, table(Type.Union([Scalar, Scalars]))])), Type.Null()]);

/** Under the contract's names, with the values as given: admission judges them. */
const Declaration = closed({
  integrations: List,
  stored_inputs: List,
  human_requests: List,
  effect: Scalar,
  verifier: Type.Optional(Members),
  idempotency: Type.Optional(Members),
  limits: Type.Optional(Members),
});
export type Declaration = Static<typeof Declaration>;

const Definition = closed({
  /** Absent when a finding says why it could not be read. The types are still judged. */
  declaration: Type.Optional(Declaration),
  parameters: Type.Array(Field),
  /** The type of the input's other members, if it may have any. */
  rest: Type.Optional(TypeIndex),
  result: closed({ at: Place, type: TypeIndex }),
});
export type Definition = Static<typeof Definition>;

const ReportedAction = closed({
  at: Place,
  description: Text,
  /** Where each member of the declaration is written. */
  lines: table(Line),
  /** Absent when a finding says why the Action could not be read. */
  definition: Type.Optional(Definition),
});
export type ReportedAction = Static<typeof ReportedAction>;

const ReportedTemplate = closed({
  at: Place,
  text: Text,
  /** The request argument that the call is written in. */
  slot: Type.Union([
    Type.Enum(['title', 'label', 'placeholder', 'option_description', 'description']),
    Type.Null(),
  ]),
  max_length: Type.Optional(Scalar),
  params: Type.Array(
    closed({
      at: Place,
      name: Type.String(),
      kind: Type.Union([Type.Enum(['integer', 'domain', 'dns_name', 'identifier']), Type.Null()]),
      max_length: Type.Optional(Scalar),
    }),
  ),
});
export type ReportedTemplate = Static<typeof ReportedTemplate>;

const Finding = closed({
  at: Place,
  code: Type.Enum([
    'syntax_error',
    'newer_runtime_needed',
    'third_party_import',
    'library_unusable',
    'module_not_found',
    'import_failed',
    'import_exited',
    'action_missing',
    'action_not_named_run',
    'action_not_async',
    'action_replaced',
    'extra_action',
    'description_missing',
    'description_not_literal',
    'parameter_default',
    'parameter_positional_only',
    'parameter_variadic',
    'context_not_keyword_only',
    'choice_repeated',
    'type_error',
    'import_not_literal',
    'reference_directive',
    'top_level_await',
    'function_not_found',
    'declaration_not_constant',
    'input_not_object',
    'input_optional',
    'default_not_literal',
    'default_conflict',
    'node_module',
    'library_not_packed',
    'library_for_development',
    'missing_global',
  ]),
  detail: Detail,
});
export type Finding = Static<typeof Finding>;

const Report = closed({
  actions: Type.Array(ReportedAction),
  types: Type.Array(TypeNode),
  templates: Type.Array(ReportedTemplate),
  findings: Type.Array(Finding),
});
export type Report = Static<typeof Report>;

const parseShape = parser(Report, 'report');

export function parseReport(value: unknown, files: ProjectFiles): Parsed<Report> {
  const parsed = parseShape(value);
  if (!parsed.ok) return parsed;
  const { actions, types, templates, findings } = parsed.value;
  const placed = [
    actions,
    actions.flatMap(({ definition }) => (definition ? [...definition.parameters, definition.result] : [])),
    types,
    types.flatMap((node) => ('fields' in node ? (node.fields ?? []) : [])),
    templates,
    templates.flatMap(({ params }) => params),
    findings,
  ];
  const isInProject = placed.flat().every(({ at }) => !at || files.has(at.file));
  return isInProject ? parsed : { ok: false, problem: 'report names a file that is not in the project' };
}

/** How one language words the faults that its front end can report. */
export interface Wording {
  findings: Partial<Record<Finding['code'], (detail: string) => string>>;
  forms: Partial<Record<Form, (detail: string) => string>>;
  /** Its name for an object type. */
  objectType: string;
}

/** How long a front end may take in format 2, which allows large libraries and 2,000 Actions. */
export const FORMAT_2_TIME_MS = 60_000;

export interface FrontEnd {
  /** The report, not yet parsed. A fault with no file of its own is put on `firstAction`. */
  describe(
    files: ProjectFiles,
    sandbox: Sandbox,
    firstAction: string,
    format: Format,
  ): Promise<Checked<unknown>>;
  wording: Record<Format, Wording>;
  /** None of the Assistant's code runs where the report is made, so the report needs no checking. */
  isTrusted?: true;
}
