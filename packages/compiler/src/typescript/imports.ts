import { isRelative } from '@tokenward/sandbox/imports';
import { ts } from './api.js';
import { resolveImport, type Sources } from './host.js';
import { findAll, placeAt, type Project, report } from './project.js';

/** Reports the imports that cannot work in the sandbox, and returns the paths of those that can. */
export function checkImports(project: Project, source: ts.SourceFile, sources: Sources): string[] {
  const { referencedFiles, typeReferenceDirectives, libReferenceDirectives } = source;
  for (const { pos } of [...referencedFiles, ...typeReferenceDirectives, ...libReferenceDirectives]) {
    project.findings.push({ at: placeAt(source, pos), code: 'reference_directive', detail: '' });
  }
  return findAll(source, (node): node is ts.Node => specifierOf(node) !== undefined).flatMap((node) => {
    const name = specifierOf(node);
    if (!name || !ts.isStringLiteralLike(name)) {
      report(project, node, 'import_not_literal');
      return [];
    }
    const path = resolveImport(name.text, source.fileName, sources);
    if (path !== undefined) return path;
    const isPath = isRelative(name.text) || /^(\/|lib\/|actions\/)/.test(name.text);
    report(project, name, isPath ? 'module_not_found' : 'third_party_import', name.text);
    return [];
  });
}

function specifierOf(node: ts.Node): ts.Node | undefined {
  if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) return node.moduleSpecifier;
  if (ts.isExternalModuleReference(node)) return node.expression;
  if (ts.isImportTypeNode(node)) return ts.isLiteralTypeNode(node.argument) ? node.argument.literal : node;
  const isImportCall = ts.isCallExpression(node) && node.expression.kind === ts.SyntaxKind.ImportKeyword;
  return isImportCall ? node.arguments[0] : undefined;
}
