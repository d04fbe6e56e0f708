import type { Finding, Report } from '../report.js';
import { findAction, readAction } from './actions.js';
import { ts } from './api.js';
import { checkAwaits } from './awaits.js';
import { createProgram, type Sources } from './host.js';
import { checkImports } from './imports.js';
import { findAll, isOwn, placeAt, type Project, sdkCallee, shorten } from './project.js';
import { readTemplate } from './templates.js';
import { typeTable } from './type-table.js';

/** Reports what an Assistant's source holds. None of it runs. */
export function describeSources(sources: Sources): Report {
  const program = createProgram(sources);
  const project: Project = { checker: program.getTypeChecker(), findings: [] };
  const own = program.getSourceFiles().filter(isOwn);

  const unreadable = new Set<ts.SourceFile>();
  const broken = new Set<string>();
  const importers = new Map(own.map(({ fileName }): [string, string[]] => [fileName, []]));
  for (const source of own) {
    const before = project.findings.length;
    // The parser's later complaints mostly follow from its first.
    const [fault] = program.getSyntacticDiagnostics(source);
    if (fault) {
      unreadable.add(source);
      project.findings.push(findingOf(source, fault, 'syntax_error'));
    } else {
      for (const path of checkImports(project, source, sources)) importers.get(path)?.push(source.fileName);
    }
    if (project.findings.length > before) broken.add(source.fileName);
  }
  for (const path of broken) for (const importer of importers.get(path) ?? []) broken.add(importer);

  const types = typeTable();
  const actions: Report['actions'] = [];
  const templates: Report['templates'] = [];
  for (const source of own.filter((source) => !unreadable.has(source))) {
    const isSound = !broken.has(source.fileName);
    for (const fault of isSound ? program.getSemanticDiagnostics(source) : []) {
      project.findings.push(findingOf(source, fault, 'type_error'));
    }
    checkAwaits(project, source);
    const calls = findAll(source, ts.isCallExpression).map((call) => ({
      call,
      name: sdkCallee(project, call),
    }));
    const callsOf = (wanted: string) => calls.filter(({ name }) => name === wanted).map(({ call }) => call);
    for (const call of callsOf('text')) templates.push(readTemplate(project, call));
    const declared = callsOf('action');
    // A broken import may be the one that brings `action`.
    const action = isSound || declared.length > 0 ? findAction(project, source, declared) : undefined;
    if (action) actions.push(readAction(project, action, isSound ? types : undefined));
  }
  return { actions, types: types.nodes(), templates, findings: project.findings };
}

function findingOf(source: ts.SourceFile, fault: ts.Diagnostic, code: Finding['code']): Finding {
  const message = ts.flattenDiagnosticMessageText(fault.messageText, '\n').replace(/\n\s*/g, ' ');
  return { at: placeAt(source, fault.start ?? 0), code, detail: shorten(message) };
}
