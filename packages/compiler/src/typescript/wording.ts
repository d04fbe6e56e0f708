import type { Format } from '@tokenward/contracts';
import type { Wording } from '../report.js';

const SUPPORTED =
  '`string`, `number`, `Integer`, `boolean`, a union of string literals, an array or an object type';
const OPTIONAL = 'for a value that may be absent, use an optional field (`name?: string`)';
const SHAPE =
  "`export const run = action({ description: '...' }, async (input: Input): Promise<Result> => ...)`";

const FORMAT_1: Wording = {
  findings: {
    syntax_error: (reason) => `TypeScript cannot read this line: ${reason}`,
    type_error: (reason) => reason,
    third_party_import: (name) =>
      name.startsWith('node:')
        ? `\`${name}\` is part of Node, which Actions do not run on; use \`@tokenward/sdk\`, \`lib/\`, and \`ctx.fetch\` for HTTP`
        : `\`${name}\` is a third-party dependency, and those are not supported yet; use \`@tokenward/sdk\`, \`lib/\`, and \`ctx.fetch\` for HTTP`,
    module_not_found: (name) =>
      `there is no module \`${name}\` in this Assistant; keep shared code in \`lib/NAME.ts\` and import it by a relative path, such as \`../lib/NAME.js\``,
    import_not_literal: () =>
      'imports are resolved before the code runs; name the module with a string literal',
    reference_directive: () => '`/// <reference>` is not supported; remove it, and import what you need',
    top_level_await: () => "top-level `await` is not supported; move it into the Action's function",
    action_missing: () => `this file defines no Action; write ${SHAPE}, or move the file to \`lib/\``,
    action_not_named_run: () => 'the Action is not exported as `run`; write `export const run = action(...)`',
    action_not_async: () => "the Action's function is not asynchronous; write `async` before it",
    extra_action: () =>
      'this is one Action too many for this file; give each Action its own file in `actions/`',
    function_not_found: () =>
      "the Action's function is read before the code runs; write it as the second argument of `action()`, or name it there",
    description_missing: () => "the Action has no description; add `description: 'What it does.'`",
    description_not_literal: () =>
      'the description is read before the code runs; write it in this call as a string literal, not as a variable, a concatenation or a template with `${}`',
    declaration_not_constant: (name) =>
      `${name} is read before the code runs; write it with literals and \`const\` values only`,
    input_not_object: () => "an Action's input must be an object type; make this type one of its fields",
    input_optional: () =>
      'this input is optional, but every top-level input is required; remove the `?`, or move it into a nested object',
    choice_repeated: () => 'this union repeats a value; list each one once',
  },
  forms: {
    missing: (what) =>
      `${what} has no type; the contract comes from the types, so write them out, as in \`async (input: Input): Promise<Result>\``,
    unresolved: (name) => `there is no type \`${name}\`; define or import it`,
    union: () => `only string literals can form a union; use one type, and ${OPTIONAL}`,
    null: (name) => `\`${name}\` is not supported; return an object type, and ${OPTIONAL}`,
    tuple: () => 'tuples are not supported; use an array or an object type',
    dictionary: () => 'index signatures and open records are not supported; name each key in an object type',
    any: (name) => `\`${name}\` says nothing about the value; use ${SUPPORTED}`,
    context: () =>
      '`Context` is not input; take it second, as in `(input: Input, ctx: Context)`, or `(_: {}, ctx: Context)` with no input',
    constant: (name) =>
      `\`${name}\` is not made of string literals; add \`as const\` to the value, or write the type out`,
    vast: () => 'the types expand to more than a contract can hold; use fewer or flatter generic types',
    other: (name) => `\`${name}\` is not supported; use ${SUPPORTED}`,
  },
  objectType: 'an object type',
};

const BYTES = "use the SDK's `File`, or a string of base64";
const INSTEAD: [name: RegExp, mend: string][] = [
  [/^Date$/, 'take a `string` with `@format date-time`, and pass it to `new Date()`'],
  [/^URL$/, 'take a `string` with `@format uri`, and pass it to `new URL()`'],
  [/^(Readonly|Weak)?Map\b/, 'use a `Record<string, T>`, which `Object.fromEntries()` makes of a map'],
  [/^(Readonly|Weak)?Set\b/, 'use an array, which `[...set]` makes of a set'],
  [/^(bigint|-?\d+n)$/, 'use a `string` or a `number`'],
  [/^Promise\b/, '`await` it first'],
  [/^(\w+Array|ArrayBuffer|Buffer|Blob|File)\b/, BYTES],
  [/^\[/, 'put the `...` of a tuple last'],
  [/^(undefined|void|never)$/, 'use `null`, or an optional member'],
];

const FORMAT_2: Wording = {
  findings: {
    ...FORMAT_1.findings,
    third_party_import: (name) =>
      `\`${name}\` is not among the \`dependencies\` in package.json; add it with \`npm install ${name}\``,
    library_for_development: (name) =>
      `\`${name}\` is only among the \`devDependencies\` in package.json, which are not packed; move it to \`dependencies\``,
    library_not_packed: (name) =>
      `package.json lists \`${name}\`, but the package does not hold it; make the package with \`tokenward pack\``,
    module_not_found: (name) =>
      `there is no module \`${name}\`; check the spelling, and import your own files by a relative path, such as \`../lib/NAME.js\``,
    node_module: (name) =>
      `\`${name}\` is a part of Node that the sandbox lacks; use \`fetch\` for HTTP and \`import\` for data files, or a module by a name that \`.sdk/globals-2.d.ts\` declares`,
    missing_global: (name) =>
      `the sandbox has no \`${name}\`; use \`import\` for modules and data, or a global that \`.sdk/globals*.d.ts\` declare`,
    function_not_found: () => 'the second argument of `action()` must be a function; pass an `async` one',
    input_not_object: () =>
      "an Action's input must be one object type; make this type a member of one, as in `{ value: T }`",
    default_not_literal: (written) =>
      `\`@default ${written}\` is not a value; write a literal, such as \`30\`, \`"open"\` or \`[]\`, or move these words into the description`,
    default_conflict: (written) =>
      `this default is never used, since the type says \`@default ${written}\`; make the two the same, or remove one`,
  },
  forms: {
    ...FORMAT_1.forms,
    missing: () =>
      'the input has no type; the contract comes from it, so write it out, as in `async (input: Input)`',
    function: () =>
      'JSON cannot carry a function; leave it out of the type, with `Pick` or `Omit` if need be',
    no_result: () =>
      'this Action can end without a result; always return an object, such as `{ done: true }`',
    vast: () => 'this type expands to more than a contract can hold; `Pick` the members that you need',
    other(name) {
      const mend = INSTEAD.find(([known]) => known.test(name))?.[1];
      return `JSON cannot carry \`${name}\`; ${mend ?? 'use plain data: strings, numbers, booleans, `null`, arrays and objects'}`;
    },
  },
  objectType: FORMAT_1.objectType,
};

export const WORDING: Record<Format, Wording> = { 1: FORMAT_1, 2: FORMAT_2 };
