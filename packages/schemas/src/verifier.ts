import {
  type ActionContract,
  type Binding,
  formsOf,
  type ObjectSchema,
  type ValueSchema,
  type Verifier,
} from '@tokenward/contracts';
import Type from 'typebox';
import { canonicalJson } from './canonical.js';
import { formatted } from './formats.js';
import { closed } from './parser.js';
import { own, pointerPath } from './pointer.js';
import { type Path, type Report, suggest } from './report.js';
import { isSameType } from './same-type.js';
import type { SchemaRules } from './schema-subset.js';
import { quote } from './text.js';

const MAX_BINDINGS = 16;
const OUTCOMES = ['inconclusive', 'not_occurred', 'occurred'];
const UUID_LENGTH = 36;

const Pointer = formatted('pointer', 256);
const BindingShape = closed({
  source: Type.Enum(['operation_id', 'input']),
  pointer: Type.Optional(Pointer),
});

export const VerifierShape = closed({
  action: Type.String(),
  input: Type.Unsafe<Record<string, Binding>>({
    type: 'object',
    minProperties: 1,
    maxProperties: MAX_BINDINGS,
    additionalProperties: BindingShape,
  }),
  outcome: Pointer,
  result: Pointer,
});

type Refuse = (path: Path, message: string) => void;

/** `actions` holds every id of the contract, with its entry where that could be read. */
export function checkVerifier(
  action: ActionContract,
  actions: ReadonlyMap<string, ActionContract | undefined>,
  rules: SchemaRules,
  report: Report,
): void {
  const { verifier } = action;
  if (!verifier) return;
  const refuse: Refuse = (path, message) => report(['verifier', ...path], 'invalid_verifier', message);
  const name = quote(verifier.action);
  if (!actions.has(verifier.action)) {
    return refuse(
      ['action'],
      `there is no Action ${name}; ${suggest(verifier.action, [...actions.keys()], 'name a `read_only` Action of this Assistant')}`,
    );
  }
  const target = actions.get(verifier.action);
  if (!target) return;

  if (target.effect !== 'read_only') refuse(['action'], `the verifier ${name} must be \`read_only\``);
  // Holding a Stored Input obliges an Action to declare `input:password`, though a held one asks nothing.
  const asked = target.human_requests.filter(
    (kind) => kind !== 'input:password' || target.stored_inputs.length === 0,
  );
  if (asked[0])
    refuse(['action'], `a verifier asks a person for nothing; remove ${quote(asked[0])} from ${name}`);
  checkBindings(verifier, action.input_schema, target.input_schema, rules, refuse);

  const outcome = schemaAt(target.output_schema, verifier.outcome, 'required');
  if (
    outcome?.type !== 'string' ||
    canonicalJson(outcome.enum?.toSorted() ?? []) !== canonicalJson(OUTCOMES)
  ) {
    refuse(
      ['outcome'],
      `point \`outcome\` at a required \`VerificationOutcome\` (${OUTCOMES.join(', ')}) in the result of ${name}`,
    );
  }
  // The result may be absent or null, for a write that did not occur.
  const result = soleForm(schemaAt(target.output_schema, verifier.result, 'optional'), target.output_schema);
  if (
    !result ||
    !isSameType(
      [{ ...result, default: undefined }, target.output_schema],
      [action.output_schema, action.output_schema],
      rules,
    )
  ) {
    refuse(
      ['result'],
      `point \`result\` at a field in the result of ${name} that has exactly this Action's result type`,
    );
  }
}

function checkBindings(
  { input }: Verifier,
  original: ObjectSchema,
  wanted: ObjectSchema,
  rules: SchemaRules,
  refuse: Refuse,
): void {
  const { required = [] } = wanted;
  for (const name of required.filter((name) => !Object.hasOwn(input, name))) {
    refuse(['input'], `the verifier's input ${quote(name)} has no value; add a binding for it`);
  }
  for (const [name, binding] of Object.entries(input).slice(0, MAX_BINDINGS)) {
    const schema = own(wanted.properties, name);
    const problem = schema
      ? bindingProblem(
          binding,
          { schema, root: wanted, isRequired: required.includes(name) },
          original,
          rules,
        )
      : `is for no input of the verifier; ${suggest(name, required)}`;
    if (problem) refuse(['input', name], `the binding ${quote(name)} ${problem}`);
  }

  const bindings = Object.values(input);
  if (bindings.some(({ source }) => source === 'operation_id')) return;
  const bound = new Set(
    bindings.map((binding) => canonicalJson('pointer' in binding ? pointerPath(binding.pointer) : [])),
  );
  const names = new Set([...(original.required ?? []), ...Object.keys(original.properties ?? {})]);
  const unbound = [...names].find((name) => !bound.has(canonicalJson([name])));
  if (original.additionalProperties) {
    refuse(['input'], 'the verifier cannot tell this operation from another; bind the operation id');
  } else if (unbound !== undefined) {
    refuse(
      ['input'],
      `the verifier cannot tell this operation from another; bind the operation id, or every input, ${quote(unbound)} included`,
    );
  }
}

function bindingProblem(
  binding: Binding,
  { schema, root, isRequired }: { schema: ValueSchema; root: ObjectSchema; isRequired: boolean },
  original: ObjectSchema,
  rules: SchemaRules,
): string | undefined {
  if (binding.source === 'operation_id') {
    if ('pointer' in binding) return 'takes the operation id; remove its pointer';
    const form = soleForm(schema, root);
    const fits =
      form?.type === 'string' &&
      !form.enum &&
      (form.format ?? 'uuid') === 'uuid' &&
      (form.minLength ?? 0) <= UUID_LENGTH &&
      (form.maxLength ?? Infinity) >= UUID_LENGTH;
    return fits ? undefined : 'takes the operation id; make that input a string that can hold a UUID';
  }
  if (!Object.hasOwn(binding, 'pointer')) return 'needs a pointer into the input';
  const pointer = quote(binding.pointer);
  const certain = schemaAt(original, binding.pointer, 'required');
  // An input that the caller left out is left out for the verifier too, which must then take it to mean the same.
  const mayBeAbsent = !isRequired && pointerPath(binding.pointer).length === 1;
  const source = certain ?? (mayBeAbsent ? schemaAt(original, binding.pointer, 'optional') : undefined);
  if (!source) {
    const otherwise = rules.format === 2 ? '; an optional input binds only to an optional one' : '';
    return `must point at a required input, and ${pointer} is not one${otherwise}`;
  }
  const given = certain ? { ...source, default: schema.default } : source;
  return isSameType([given, original], [schema, root], rules)
    ? undefined
    : `must have the same type, bounds and ${rules.format === 1 ? 'description' : 'default'} as ${pointer}`;
}

/** Goes through objects only, since no schema promises that a list has a given item. */
function schemaAt(
  root: ObjectSchema,
  pointer: string,
  presence: 'required' | 'optional',
): ValueSchema | undefined {
  return pointerPath(pointer).reduce<ValueSchema | undefined>((schema, name) => {
    const parent = soleForm(schema, root, presence === 'optional');
    return parent?.type === 'object' && (presence === 'optional' || parent.required?.includes(name))
      ? own(parent.properties, name)
      : undefined;
  }, root);
}

/** The one type that a schema allows, if need be beside null. */
function soleForm(
  schema: ValueSchema | undefined,
  root: ObjectSchema,
  orNull = true,
): ValueSchema | undefined {
  const forms = schema ? formsOf(schema, root.$defs).filter(({ type }) => !orNull || type !== 'null') : [];
  return forms.length === 1 ? forms[0] : undefined;
}
