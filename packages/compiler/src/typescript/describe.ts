import type { Format, ProjectFiles } from '@tokenward/contracts';
import type { Finding, Report } from '../report.js';
import { findAction, readAction } from './actions.js';
import { ts } from './api.js';
import { checkAwaits } from './awaits.js';
import { PROJECT } from './folders.js';
import { writtenSignatures } from './format-1/signatures.js';
import { resolvedSignatures } from './format-2/signatures.js';
import { createProgram } from './host.js';
import { importChecker } from './imports.js';
import { findAll, isOwn, placeAt, type Project, sdkCallee, shorten } from './project.js';
import { readTemplate } from './templates.js';

export interface Job {
  format: Format;
  /** Those that hold no types are empty. */
  files: ProjectFiles;
  /** The files that must each hold an Action. */
  actions: string[];
}

/** TypeScript's codes for an implicit `any`, which is all that a library with no types can give. */
const IMPLICIT_ANY = new Set([7005, 7006, 7016, 7019, 7031, 7034, 7053]);
/** Its codes for a missing name, where it advises types or settings that would change nothing here. */
const FOREIGN_GLOBAL = new Set([2580, 2581, 2582, 2583, 2584, 2591, 2592, 2593, 2867, 2868]);

/** Reports what an Assistant's source holds. None of it runs. */
export function describeJob(job: Job): Report {
  const { program, resolve } = createProgram(job);
  const project: Project = { checker: program.getTypeChecker(), findings: [] };
  const own = program.getSourceFiles().filter(isOwn);
  const checkImports = importChecker(project, job, resolve);

  const unreadable = new Set<string>();
  const broken = new Set<string>();
  const importers = new Map(own.map(({ fileName }): [string, string[]] => [fileName, []]));
  for (const source of own) {
    const before = project.findings.length;
    // The parser's later complaints mostly follow from its first.
    const [fault] = program.getSyntacticDiagnostics(source);
    if (fault) {
      unreadable.add(source.fileName);
      project.findings.push(findingOf(source, fault, 'syntax_error'));
    } else {
      for (const path of checkImports(source)) importers.get(path)?.push(source.fileName);
    }
    if (project.findings.length > before) broken.add(source.fileName);
  }
  // In format 2 a missing import is `any`, from which no other fault follows.
  const unsound = job.format === 1 ? broken : new Set(unreadable);
  for (const paths of [broken, unsound])
    for (const path of paths) for (const importer of importers.get(path) ?? []) paths.add(importer);

  const signatures = (job.format === 1 ? writtenSignatures : resolvedSignatures)(project);
  const actionFiles = new Set(job.actions.map((file) => PROJECT + file));
  const actions: Report['actions'] = [];
  const templates: Report['templates'] = [];
  for (const source of own) {
    const { fileName } = source;
    if (unreadable.has(fileName) || fileName.endsWith('.json')) continue;
    const isSound = !unsound.has(fileName);
    for (const fault of isSound ? program.getSemanticDiagnostics(source) : [])
      project.findings.push(...typeFindings(source, fault, job.format));
    checkAwaits(project, source);
    const calls = findAll(source, ts.isCallExpression).map((call) => ({
      call,
      name: sdkCallee(project, call),
    }));
    const callsOf = (wanted: string) => calls.filter(({ name }) => name === wanted).map(({ call }) => call);
    for (const call of callsOf('text')) templates.push(readTemplate(project, call));
    const declared = callsOf('action');
    // A broken import may be the one that brings `action`.
    if (broken.has(fileName) && declared.length === 0) continue;
    const action = findAction(project, source, declared, actionFiles.has(fileName));
    if (action) actions.push(readAction(project, action, isSound ? signatures : undefined));
  }
  return { actions, types: signatures.types(), templates, findings: project.findings };
}

function typeFindings(source: ts.SourceFile, fault: ts.Diagnostic, format: Format): Finding[] {
  const finding = findingOf(source, fault, 'type_error');
  if (format === 1) return [finding];
  if (IMPLICIT_ANY.has(fault.code)) return [];
  const { start = 0, length = 0 } = fault;
  const name = source.text.slice(start, start + length);
  // The same codes are given to an import of Node's, which is already refused.
  const isGlobal = FOREIGN_GLOBAL.has(fault.code) && /^\w+$/.test(name);
  return [isGlobal ? { ...finding, code: 'missing_global', detail: name } : finding];
}

function findingOf(source: ts.SourceFile, fault: ts.Diagnostic, code: Finding['code']): Finding {
  const message = ts.flattenDiagnosticMessageText(fault.messageText, '\n').replace(/\n\s*/g, ' ');
  return { at: placeAt(source, fault.start ?? 0), code, detail: shorten(message) };
}
