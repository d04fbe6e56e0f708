import type { Definition, Field, ReportedAction } from '../report.js';
import { ts } from './api.js';
import { initializerOf } from './constants.js';
import { linesOf, readDeclaration } from './declaration.js';
import {
  bare,
  isOwn,
  nameOf,
  placeAt,
  placeOf,
  type Project,
  report,
  stringLiteral,
  symbolOf,
} from './project.js';
import { fieldsOf, isRefused, unsupported } from './shapes.js';
import type { TypeTable } from './type-table.js';
import { shapeOf } from './types.js';

type Handler = ts.ArrowFunction | ts.FunctionExpression | ts.FunctionDeclaration;

/** Picks the file's Action from among its calls of `action()`. */
export function findAction(
  project: Project,
  source: ts.SourceFile,
  calls: ts.CallExpression[],
): ts.CallExpression | undefined {
  const top = placeAt(source, 0);
  const isActionFile = top.file.startsWith('actions/');
  const run = isActionFile ? exportedRun(project, source) : undefined;
  const found = isActionFile ? (calls.find((call) => call === run) ?? calls[0]) : undefined;
  for (const call of calls) if (call !== found) report(project, call, 'extra_action');
  if (found && found !== run) report(project, found, 'action_not_named_run');
  if (isActionFile && !found) project.findings.push({ at: top, code: 'action_missing', detail: '' });
  return found;
}

function exportedRun(project: Project, source: ts.SourceFile): ts.Expression | undefined {
  const { checker } = project;
  const module = checker.getSymbolAtLocation(source);
  const [exported] = (module && checker.tryGetMemberInModuleExports('run', module)?.declarations) ?? [];
  const isNamed = exported && (ts.isVariableDeclaration(exported) || ts.isExportSpecifier(exported));
  const value = isNamed && ts.isIdentifier(exported.name) ? initializerOf(project, exported.name) : undefined;
  return value && bare(value);
}

/** Without `types`, only what the file itself says: its imports are broken, and so would its types seem. */
export function readAction(project: Project, call: ts.CallExpression, types?: TypeTable): ReportedAction {
  const [declared, passed] = call.arguments;
  const action = {
    at: placeOf(call),
    description: readDescription(project, call),
    lines: declared ? linesOf(declared) : {},
  };
  if (!types || !declared) return action;

  const declaration = readDeclaration(project, declared);
  const handler = passed && findHandler(project, bare(passed));
  if (!handler) {
    report(project, passed ?? call, 'function_not_found');
    return action;
  }
  if (!(ts.getCombinedModifierFlags(handler) & ts.ModifierFlags.Async) || handler.asteriskToken) {
    report(project, handler, 'action_not_async');
  }
  const parameters = readInput(project, handler, types);
  const result = readResult(project, handler, types);
  return declaration ? { ...action, definition: { declaration, parameters, result } } : action;
}

function readDescription(project: Project, call: ts.CallExpression): string | null {
  const declared = call.arguments[0] && bare(call.arguments[0]);
  const isWritten = declared && ts.isObjectLiteralExpression(declared);
  const member = isWritten ? declared.properties.find((one) => nameOf(one) === 'description') : declared;
  const description = member && ts.isPropertyAssignment(member) ? stringLiteral(member.initializer) : null;
  if (!member) report(project, declared ?? call, 'description_missing');
  else if (description === null) report(project, member, 'description_not_literal');
  return description;
}

function findHandler(project: Project, passed: ts.Expression): Handler | undefined {
  const written = bare(initializerOf(project, passed) ?? passed);
  if (ts.isArrowFunction(written) || ts.isFunctionExpression(written)) return written;
  const declaration = symbolOf(project, written)?.valueDeclaration;
  return declaration && ts.isFunctionDeclaration(declaration) && isOwn(declaration) ? declaration : undefined;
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
