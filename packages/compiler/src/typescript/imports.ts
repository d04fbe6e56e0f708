import { isBuiltin } from 'node:module';
import { LIBRARIES } from '@tokenward/contracts';
import { importedFile, isRelative } from '@tokenward/sandbox/imports';
import type { Finding } from '../report.js';
import { ts } from './api.js';
import type { Job } from './describe.js';
import { PROJECT } from './folders.js';
import { findAll, isBuiltIn, placeAt, type Project, report } from './project.js';
import { type Resolver, SDK_NAME } from './resolution.js';

type Fault = [code: Finding['code'], detail: string];
type Lists = Partial<Record<string, Record<string, unknown>>>;

const PACKAGE_NAME = /^(@[\w.~-]+\/)?\w[\w.~-]*(?=\/|$)/;

/** Gives a function that reports a file's imports that cannot work, and returns the paths of those that can. */
export function importChecker(project: Project, job: Job, resolve: Resolver) {
  const lists = readLists(job);
  const isIn = (list: string, library: string) => Object.hasOwn(lists[list] ?? {}, library);
  const isListed = (library: string) =>
    ['dependencies', 'optionalDependencies', 'peerDependencies'].some((list) => isIn(list, library));

  function faultOf(name: ts.StringLiteralLike, path: string | undefined): Fault | undefined {
    const { text } = name;
    if (text === SDK_NAME) return undefined;
    if (path?.startsWith(PROJECT)) {
      // The checker finds more kinds of source, in more ways, than the sandbox does.
      const file = path.slice(PROJECT.length);
      const from = name.getSourceFile().fileName.slice(PROJECT.length);
      const runs = /\.(json|[cm]?js|d\.ts)$/.test(file) || importedFile(text, from, job.files) === file;
      return runs ? undefined : ['module_not_found', text];
    }
    const isPath = isRelative(text) || /^(\/|lib\/|actions\/)/.test(text);
    if (job.format === 1) return [isPath ? 'module_not_found' : 'third_party_import', text];
    if (project.checker.getSymbolAtLocation(name)?.declarations?.some(isBuiltIn)) return undefined;

    const library = isPath ? undefined : PACKAGE_NAME.exec(text)?.[0];
    if (library === undefined || !isListed(library)) {
      if (text.startsWith('node:') || isBuiltin(text)) return ['node_module', text];
      if (library === undefined || library === SDK_NAME) return ['module_not_found', text];
      if (path && isListed(`@types/${library.replace(/^@(.*)\//, '$1__')}`)) return undefined;
      return [isIn('devDependencies', library) ? 'library_for_development' : 'third_party_import', library];
    }
    if (!job.files.has(`${LIBRARIES}${library}/package.json`)) return ['library_not_packed', library];
    return path ? undefined : ['module_not_found', text];
  }

  return (source: ts.SourceFile): string[] => {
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
      const path = resolve(name, source)?.resolvedFileName;
      const fault = faultOf(name, path);
      if (fault) report(project, name, ...fault);
      return path ?? [];
    });
  };
}

/** A package.json that cannot be read lists nothing. */
function readLists({ files }: Job): Lists {
  try {
    return (JSON.parse(new TextDecoder().decode(files.get('package.json'))) as Lists | null) ?? {};
  } catch {
    return {};
  }
}

function specifierOf(node: ts.Node): ts.Node | undefined {
  if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) return node.moduleSpecifier;
  if (ts.isExternalModuleReference(node)) return node.expression;
  if (ts.isImportTypeNode(node)) return ts.isLiteralTypeNode(node.argument) ? node.argument.literal : node;
  const isImportCall = ts.isCallExpression(node) && node.expression.kind === ts.SyntaxKind.ImportKeyword;
  return isImportCall ? node.arguments[0] : undefined;
}
