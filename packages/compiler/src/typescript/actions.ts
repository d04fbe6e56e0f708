import type { Definition, ReportedAction, TypeNode } from '../report.js';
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

export type Handler = ts.ArrowFunction | ts.FunctionExpression | ts.FunctionDeclaration;

/** One format's reading of the Actions' functions. */
export interface Signatures {
  /** Gives nothing if what is passed to `action()` cannot be read as a function. */
  read(passed: ts.Expression): Omit<Definition, 'declaration'> | undefined;
  /** Every type that those read so far refer to. */
  types(): TypeNode[];
}

/** Picks the file's Action from among its calls of `action()`. */
export function findAction(
  project: Project,
  source: ts.SourceFile,
  calls: ts.CallExpression[],
  isActionFile: boolean,
): ts.CallExpression | undefined {
  const top = placeAt(source, 0);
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

/** Without `signatures`, only what the file itself says: its imports are broken, and so would its types seem. */
export function readAction(
  project: Project,
  call: ts.CallExpression,
  signatures?: Signatures,
): ReportedAction {
  const [declared, passed] = call.arguments;
  const action = {
    at: placeOf(call),
    description: readDescription(project, call),
    lines: declared ? linesOf(declared) : {},
  };
  if (!signatures || !declared) return action;

  const declaration = readDeclaration(project, declared);
  const signature = passed && signatures.read(bare(passed));
  if (!signature) report(project, passed ?? call, 'function_not_found');
  return signature ? { ...action, definition: { declaration, ...signature } } : action;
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

export function findHandler(project: Project, passed: ts.Expression): Handler | undefined {
  const written = bare(initializerOf(project, passed) ?? passed);
  if (ts.isArrowFunction(written) || ts.isFunctionExpression(written)) return written;
  const declaration = symbolOf(project, written)?.valueDeclaration;
  return declaration && ts.isFunctionDeclaration(declaration) && isOwn(declaration) ? declaration : undefined;
}
