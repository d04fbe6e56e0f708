import type { Finding, Place } from '../report.js';
import { ts } from './api.js';
import { LIB, PROJECT, SDK } from './folders.js';

const DETAIL_LENGTH = 300;

export interface Project {
  checker: ts.TypeChecker;
  findings: Finding[];
}

export function report(project: Project, node: ts.Node, code: Finding['code'], detail = ''): void {
  project.findings.push({ at: placeOf(node), code, detail: shorten(detail) });
}

export function shorten(detail: string): string {
  return detail.length > DETAIL_LENGTH ? `${detail.slice(0, DETAIL_LENGTH - 1)}…` : detail;
}

export function placeOf(node: ts.Node): Place {
  return placeAt(node.getSourceFile(), node.getStart());
}

export function placeAt(source: ts.SourceFile, position: number): Place {
  return {
    file: source.fileName.slice(PROJECT.length),
    line: source.getLineAndCharacterOfPosition(position).line + 1,
  };
}

export function isOwn(node: ts.Node): boolean {
  return node.getSourceFile().fileName.startsWith(PROJECT);
}

export function isInSdk(node: ts.Node): boolean {
  return node.getSourceFile().fileName.startsWith(SDK);
}

/** Part of the language, or one of the sandbox's globals. */
export function isBuiltIn(node: ts.Node): boolean {
  const { fileName } = node.getSourceFile();
  return fileName.startsWith(LIB) || fileName.startsWith(`${SDK}globals`);
}

/** What is not the creator's has no place of its own, and is blamed where it is used. */
export function ownPlace(node: ts.Node): Place | undefined {
  return isOwn(node) ? placeOf(node) : undefined;
}

export function findAll<T extends ts.Node>(root: ts.Node, isWanted: (node: ts.Node) => node is T): T[] {
  const nodes = [root];
  for (const node of nodes) node.forEachChild((child) => void nodes.push(child));
  return nodes.filter(isWanted);
}

/** What a name stands for, through imports and re-exports. */
export function symbolOf({ checker }: Project, name: ts.Node): ts.Symbol | undefined {
  const symbol =
    ts.isShorthandPropertyAssignment(name.parent) && name.parent.name === name
      ? checker.getShorthandAssignmentValueSymbol(name.parent)
      : checker.getSymbolAtLocation(name);
  return symbol && symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
}

/** The name of the SDK function that is called, whatever the caller names it. */
export function sdkCallee({ checker }: Project, call: ts.CallExpression): string | undefined {
  const declaration = checker.getTypeAtLocation(call.expression).getSymbol()?.valueDeclaration;
  return declaration && ts.isFunctionDeclaration(declaration) && isInSdk(declaration)
    ? declaration.name?.text
    : undefined;
}

/** Leaves the value as it is: parentheses, `as`, `satisfies` and `!`. */
export function isWrapper(node: ts.Node) {
  return (
    ts.isParenthesizedExpression(node) ||
    ts.isAssertionExpression(node) ||
    ts.isSatisfiesExpression(node) ||
    ts.isNonNullExpression(node)
  );
}

export function bare(node: ts.Expression): ts.Expression {
  return isWrapper(node) ? bare(node.expression) : node;
}

export function nameOf({ name }: { name?: ts.PropertyName }): string | undefined {
  return name && (ts.isIdentifier(name) || ts.isStringLiteralLike(name) || ts.isNumericLiteral(name))
    ? name.text
    : undefined;
}

export function stringLiteral(node: ts.Expression | undefined): string | null {
  const literal = node && bare(node);
  return literal && ts.isStringLiteralLike(literal) ? literal.text : null;
}
