import type { Definition, Field } from '../../report.js';
import { findHandler, type Handler, type Signatures } from '../actions.js';
import { ts } from '../api.js';
import { placeOf, type Project, report } from '../project.js';
import { fieldsOf, isRefused, unsupported } from './shapes.js';
import { typeTable, type TypeTable } from './type-table.js';
import { shapeOf } from './types.js';

/** Reads Actions' types as they are written. */
export function writtenSignatures(project: Project): Signatures {
  const types = typeTable();
  return {
    read(passed) {
      const handler = findHandler(project, passed);
      if (!handler) return undefined;
      if (!(ts.getCombinedModifierFlags(handler) & ts.ModifierFlags.Async) || handler.asteriskToken)
        report(project, handler, 'action_not_async');
      return { parameters: readInput(project, handler, types), result: readResult(project, handler, types) };
    },
    types: types.nodes,
  };
}

function readInput(project: Project, { parameters: [input] }: Handler, types: TypeTable): Field[] {
  if (!input) return [];
  const shape = input.type ? shapeOf(project, input.type) : unsupported('missing', 'the input');
  // As the type of a field, a refused input is explained by the shared rules.
  if (isRefused(shape))
    return [{ name: 'input', optional: false, at: placeOf(input), type: types.indexOf(shape) }];
  const fields = fieldsOf(shape);
  if (!fields) report(project, input, 'input_not_object');
  return (fields ?? []).map(({ name, type, optional, at = placeOf(input) }) => {
    if (optional) project.findings.push({ at, code: 'input_optional', detail: '' });
    return { name, at, optional: false, type: types.indexOf(type) };
  });
}

function readResult(project: Project, handler: Handler, types: TypeTable): Definition['result'] {
  const { type } = handler;
  if (!type) return { at: placeOf(handler), type: types.indexOf(unsupported('missing', 'the result')) };
  const isPromise = ts.isTypeReferenceNode(type) && type.typeName.getText() === 'Promise';
  const result = (isPromise && type.typeArguments?.[0]) || type;
  return { at: placeOf(result), type: types.indexOf(shapeOf(project, result)) };
}
