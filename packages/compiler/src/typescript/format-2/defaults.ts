import { isDeepStrictEqual } from 'node:util';
import type { Json } from '@tokenward/contracts';
import { ts } from '../api.js';
import { evaluate, initializerOf, scalar } from '../constants.js';
import { defaultOn } from '../jsdoc.js';
import { bare, nameOf, type Project, report } from '../project.js';
import { literalOf } from './kinds.js';

const MAX_CONSTANTS = 8;

/** The value of what is not written as a literal, if it can be known. */
type Lookup = (node: ts.Expression) => Json | undefined;

/**
 * A member's default, from `@default` on the first of its declarations that has one, or else from the function's
 * parameter. The Action gets the first in place of an absent value, so the second must not say otherwise.
 */
export function defaultOf(
  project: Project,
  options: ts.Type[],
  declarations: ts.Node[],
  initializer: ts.Expression | undefined,
): Json | undefined {
  const coded = initializer && valueInCode(project, initializer, 0);
  for (const declaration of declarations) {
    const written = defaultOn(declaration)?.replace(/^`(.*)`$/, '$1');
    if (written === undefined || written === 'undefined') continue;
    const tagged = valueInComment(project, written, options);
    if (tagged === undefined) report(project, declaration, 'default_not_literal', written);
    else if (initializer && !isDeepStrictEqual(tagged, coded))
      report(project, initializer, 'default_conflict', written);
    return tagged;
  }
  return coded;
}

function valueInCode(project: Project, expression: ts.Expression, depth: number): Json | undefined {
  return valueOf(expression, (node) => {
    const { checker } = project;
    const known = scalar(evaluate(project, node));
    if (known !== null) return known;
    const isName = ts.isIdentifier(node) || ts.isPropertyAccessExpression(node);
    if (!isName || depth === MAX_CONSTANTS) return undefined;
    const initializer = initializerOf(project, node);
    if (initializer) return valueInCode(project, initializer, depth + 1);
    return scalar(literalOf(checker, checker.getTypeAtLocation(node))) ?? undefined;
  });
}

function valueInComment({ checker }: Project, written: string, options: ts.Type[]): Json | undefined {
  const choice = options.find(
    (option) =>
      literalOf(checker, option) === written ||
      (option.flags & ts.TypeFlags.EnumLiteral && option.symbol.name === written.split('.').at(-1)),
  );
  if (choice) return literalOf(checker, choice);
  const [statement, ...more] = ts.createSourceFile('', `(${written})`, ts.ScriptTarget.Latest).statements;
  // The parser closes what is left open, and so would read a part of a sentence as all of it.
  const isWhole =
    statement &&
    more.length === 0 &&
    ts.isExpressionStatement(statement) &&
    ts.isParenthesizedExpression(statement.expression) &&
    statement.expression.expression.end === written.length + 1;
  const value = isWhole ? valueOf(statement.expression, () => undefined) : undefined;
  if (value !== undefined) return value;
  // One word needs no quotes. Several are more likely to describe the default than to be it.
  const takesText = options.some(({ flags }) => flags & ts.TypeFlags.StringLike);
  return takesText && /^[^\s'"`()[\]{}]+$/.test(written) ? written : undefined;
}

function valueOf(expression: ts.Expression, lookUp: Lookup): Json | undefined {
  const node = bare(expression);
  if (ts.isStringLiteralLike(node)) return node.text;
  if (ts.isNumericLiteral(node)) return scalar(Number(node.text)) ?? undefined;
  if (node.kind === ts.SyntaxKind.NullKeyword) return null;
  if (node.kind === ts.SyntaxKind.TrueKeyword) return true;
  if (node.kind === ts.SyntaxKind.FalseKeyword) return false;
  if (ts.isPrefixUnaryExpression(node) && node.operator === ts.SyntaxKind.MinusToken) {
    const operand = valueOf(node.operand, lookUp);
    return typeof operand === 'number' ? 0 - operand : undefined;
  }
  if (ts.isArrayLiteralExpression(node)) {
    const items = node.elements.map((item) => valueOf(item, lookUp));
    return items.every((item) => item !== undefined) ? items : undefined;
  }
  if (!ts.isObjectLiteralExpression(node)) return lookUp(node);
  const members: [string, Json][] = [];
  for (const member of node.properties) {
    const name = nameOf(member);
    const value = ts.isPropertyAssignment(member) ? valueOf(member.initializer, lookUp) : undefined;
    if (name === undefined || value === undefined) return undefined;
    members.push([name, value]);
  }
  return Object.fromEntries(members);
}
