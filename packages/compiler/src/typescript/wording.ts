import type { Wording } from '../report.js';

const SUPPORTED =
  '`string`, `number`, `Integer`, `boolean`, a union of string literals, an array or an object type';
const OPTIONAL = 'for a value that may be absent, use an optional field (`name?: string`)';
const SHAPE =
  "`export const run = action({ description: '...' }, async (input: Input): Promise<Result> => ...)`";

export const wording: Wording = {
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
