import type { Definition, Place, TypeNode } from '../../report.js';
import type { Signatures } from '../actions.js';
import { ts } from '../api.js';
import { isOwn, placeOf, type Project, report } from '../project.js';
import { Hints } from './hints.js';
import { isAbsent, isAny, isInferredEmpty, isList, optionsOf } from './kinds.js';
import { TypeTable } from './type-table.js';
import { TypeReader, unsupported } from './types.js';

type Input = Pick<Definition, 'parameters' | 'rest'>;

const NO_INPUT: Input = { parameters: [] };

/** Reads Actions' types as the checker resolves them. */
export function resolvedSignatures(project: Project): Signatures {
  const { checker } = project;
  const table = new TypeTable();
  const hints = new Hints(project);
  const inputs = new TypeReader(project, table, hints, 'input');
  const results = new TypeReader(project, table, hints, 'result');
  const indexOf = (node: TypeNode) => table.add(JSON.stringify(node), () => node);

  /** As the type of a member, a refused input is explained by the shared rules. */
  const refused = (node: TypeNode, at: Place): Input => ({
    parameters: [{ name: 'input', optional: false, at, type: indexOf(node) }],
  });

  function readInput(signature: ts.Signature, passed: ts.Expression): Input {
    const [symbol] = signature.parameters;
    if (!symbol) return NO_INPUT;
    const declared = symbol.valueDeclaration;
    const parameter = declared && ts.isParameter(declared) && isOwn(declared) ? declared : undefined;
    const blamed = parameter && !parameter.dotDotDotToken ? parameter : passed;
    const options = inputs.present(signature.getTypeParameterAtPosition(0));
    const [type] = options;
    if (!type) return NO_INPUT;
    const [expected] = checker.getContextualType(passed)?.getCallSignatures() ?? [];
    if (!parameter?.type && isAny(expected?.getTypeParameterAtPosition(0) ?? type))
      return symbol.name.startsWith('_') && !symbol.name.startsWith('__')
        ? NO_INPUT
        : refused(unsupported('missing'), placeOf(blamed));
    if (isAny(type) || type.flags & ts.TypeFlags.NonPrimitive)
      return { parameters: [], rest: inputs.indexOf([checker.getUnknownType()]) };

    const isObject = options.length === 1 && checker.isTypeAssignableTo(type, checker.getNonPrimitiveType());
    const { hint } = hints.open({ ...hints.within(parameter?.type), pattern: parameter?.name });
    const node = isObject && !isList(checker, type) ? inputs.readObject(type, hint) : undefined;
    if (node?.kind === 'unsupported') return refused(node, placeOf(blamed));
    if (node?.kind !== 'object' && node?.kind !== 'map') {
      report(project, blamed, 'input_not_object');
      return NO_INPUT;
    }
    return {
      parameters: (node.fields ?? []).map((field) => ({ ...field, at: field.at ?? placeOf(blamed) })),
      ...(node.kind === 'map' && { rest: node.values }),
    };
  }

  function readResult(signature: ts.Signature, passed: ts.Expression): Definition['result'] {
    const handler = signature.declaration && isOwn(signature.declaration) ? signature.declaration : undefined;
    const written = handler && !ts.isJSDocSignature(handler) ? handler.type : undefined;
    const returned = signature.getReturnType();
    const awaited = checker.getAwaitedType(returned) ?? returned;
    if (awaited === returned && !isAny(returned)) report(project, handler ?? passed, 'action_not_async');
    const options = optionsOf(checker, awaited);
    const at = placeOf(written ?? handler ?? passed);
    if (options.some(isAbsent)) return { at, type: indexOf(unsupported('no_result')) };
    // A function that only throws, or returns `{}`.
    if (options.every((option) => isInferredEmpty(checker, option)))
      return { at, type: indexOf({ kind: 'object', fields: [] }) };
    return { at, type: results.indexOf(options, hints.within(written)) };
  }

  return {
    read(passed) {
      const signature = checker.getTypeAtLocation(passed).getCallSignatures().at(-1);
      if (!signature) return undefined;
      const input = readInput(signature, passed);
      table.fill();
      const result = readResult(signature, passed);
      table.fill();
      return { ...input, result };
    },
    types: () => table.nodes,
  };
}
