import type { Checked, Diagnostic, Format, OperationError, ProjectFiles } from '@tokenward/contracts';
import type { Sandbox } from '@tokenward/sandbox';
import { FORMAT_2_TIME_MS, type FrontEnd, type Wording } from './report.js';

const FINDINGS: Wording['findings'] = {
  syntax_error: (reason) => `Python cannot read this line: ${reason}`,
  newer_runtime_needed: (reason) => `${reason}; rewrite it, or set TOKENWARD_PYTHON to a newer Python`,
  third_party_import: (name) =>
    `\`${name}\` is a third-party dependency, and those are not supported yet; use the standard library, \`lib/\`, and \`ctx.fetch\` for HTTP`,
  module_not_found: (name) =>
    `there is no module \`${name}\`; keep shared code in \`lib/NAME.py\` and import it as \`lib.NAME\``,
  import_failed: (error) =>
    `importing this file raised ${error}; mend this line, or move the work into \`run\``,
  import_exited: (exit) => `importing this file ends the program (${exit}); remove the exit`,
  action_missing: () =>
    'this file defines no Action; add `@action(description="...")` above a top-level `async def run`, or move the file to `lib/`',
  action_not_named_run: (name) => `the Action's function is named \`${name}\`; rename it to \`run\``,
  action_not_async: () => "the Action's function is not asynchronous; write `async def run`",
  action_replaced: (name) =>
    `\`${name}\` is no longer the Action once the file is imported; keep \`@action(...)\` as its only decorator, and do not reassign it`,
  extra_action: (name) =>
    `\`${name}\` is one Action too many for this file; give each Action its own file in \`actions/\``,
  description_missing: () => 'the Action has no description; write `@action(description="What it does.")`',
  description_not_literal: () =>
    'the description is read before the code runs; write it as a string literal, not as a variable, a concatenation or an f-string',
  parameter_default: (name) =>
    `\`${name}\` has a default, but every parameter is required; remove the default`,
  parameter_positional_only: (name) =>
    `\`${name}\` is positional-only, but input arrives by name; remove the \`/\``,
  parameter_variadic: (name) => `\`${name}\` takes any number of arguments; name and type each parameter`,
  context_not_keyword_only: () =>
    '`ctx` must be keyword-only; write `*, ctx: Context` after the other parameters',
  choice_repeated: () => 'this `Literal` repeats a value; list each one once',
};

const SUPPORTED = '`str`, `int`, `float`, `bool`, `Literal[...]`, `list[...]` or a `TypedDict`';
const OPTIONAL = 'for a value that may be absent, use `NotRequired[...]` in a `TypedDict`';

const FORMS: Wording['forms'] = {
  missing: () => 'a type annotation is missing; annotate every parameter, and the result with a `TypedDict`',
  unresolved: (error) =>
    `this type cannot be evaluated (${error}); define or import it at the top level of the file`,
  union: () => `unions are not supported; use one type or one \`Literal[...]\`, and ${OPTIONAL}`,
  null: () => `\`None\` is not supported; return a \`TypedDict\`, and ${OPTIONAL}`,
  tuple: () => 'tuples are not supported; use `list[...]` or a `TypedDict`',
  dictionary: () => 'open dictionaries are not supported; name the keys in a `TypedDict`',
  any: (name) => `\`${name}\` says nothing about the value; use ${SUPPORTED}`,
  bare_list: () => 'a list needs one item type, as in `list[str]`',
  presence: (name) => `\`${name}\` belongs directly on a field of a \`TypedDict\`; remove it here`,
  context: () => '`Context` is not input; take it as `*, ctx: Context`',
  other: (name) => `\`${name}\` is not supported; use ${SUPPORTED}`,
};

const FORMAT_1: Wording = { findings: FINDINGS, forms: FORMS, objectType: 'a `TypedDict`' };

const CLASSES = 'a dataclass, a `TypedDict` or a pydantic 2 model';

const INSTEAD = new Map([
  ['bytes', 'use a `File`, or a `str` of base64'],
  ['Path', 'use a `File` for its content, or a `str` for its name'],
  ['Self', "write the class's name, in quotes"],
  ['InitVar', 'make it an ordinary field'],
]);

const FORMAT_2: Wording = {
  findings: {
    ...FINDINGS,
    library_unusable: (need) =>
      `${need}, which an Action cannot have; call the service's HTTPS API, with \`httpx\` or an SDK that is built on it`,
    third_party_import: (name) =>
      `\`${name}\` is not among the Assistant's libraries; add the package that provides it to \`dependencies\` in pyproject.toml`,
    action_replaced: (name) =>
      `\`${name}\` is no longer the Action once the file is imported; let any other decorator use \`functools.wraps\`, and do not reassign it`,
  },
  forms: {
    ...FORMS,
    missing: () =>
      `a type annotation is missing; annotate every parameter, and the result with \`dict\`, ${CLASSES}`,
    unresolved: (error) =>
      `this type cannot be evaluated (${error}); define or import it at the top level of the file, outside \`if TYPE_CHECKING\``,
    dictionary: () =>
      'JSON cannot carry these keys; use `str`, a plain `int`, an `Enum`, a `Literal`, a date or a `UUID`',
    context: () => "`Context` is not data; take it as one of `run`'s own parameters",
    vast: () => 'this type grows without end; give its type parameters the same arguments at each level',
    no_result: () =>
      'an Action must return an object; annotate the result with `dict`, and return `{}` if it has nothing to say',
    other: (name) =>
      `JSON cannot carry \`${name}\`; ${INSTEAD.get(name) ?? `use a string, a number, a list, a dict, an \`Enum\`, ${CLASSES}`}`,
  },
  objectType: `an object (a \`dict\`, ${CLASSES})`,
};

export const PYTHON: FrontEnd = { wording: { 1: FORMAT_1, 2: FORMAT_2 }, describe };

async function describe(
  files: ProjectFiles,
  sandbox: Sandbox,
  firstAction: string,
  format: Format,
): Promise<Checked<unknown>> {
  const described = await sandbox.describePython(files, format, format === 2 ? FORMAT_2_TIME_MS : undefined);
  if (described.ok) return { ok: true, value: described.report };
  const file = described.at && files.has(described.at) ? described.at : firstAction;
  return { ok: false, diagnostics: [{ file, line: 1, ...faultOf(described.error) }] };
}

function faultOf({ code, message }: OperationError): Pick<Diagnostic, 'code' | 'message'> {
  const mend = 'move the work into `run`';
  switch (code) {
    case 'runtime_unavailable':
      return { code, message };
    case 'timed_out':
      return { code: 'import_timed_out', message: `importing this file does not finish in time; ${mend}` };
    case 'out_of_memory':
      return { code: 'import_out_of_memory', message: `importing this file takes too much memory; ${mend}` };
    default:
      return {
        code: 'import_crashed',
        message: `Python stopped while reading this file (${message}); ${mend}`,
      };
  }
}
