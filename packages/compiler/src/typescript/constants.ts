import { ts } from './api.js';
import { bare, isOwn, nameOf, type Project, sdkCallee, symbolOf } from './project.js';

export type Scalar = string | number | boolean | null;

/** `null` is a value that only running the code would tell. */
export type Constant = Scalar | undefined | Constant[] | Map<string, Constant>;

const ARITHMETIC: Partial<Record<ts.SyntaxKind, (a: number, b: number) => number>> = {
  [ts.SyntaxKind.PlusToken]: (a, b) => a + b,
  [ts.SyntaxKind.MinusToken]: (a, b) => a - b,
  [ts.SyntaxKind.AsteriskToken]: (a, b) => a * b,
  [ts.SyntaxKind.SlashToken]: (a, b) => a / b,
};

const known = new WeakMap<ts.Expression, Constant>();

/** The value of an expression made of literals and `const`s. */
export function evaluate(project: Project, node: ts.Expression): Constant {
  if (!known.has(node)) {
    // Set first, so that a constant that depends on itself finds this and does not recurse for ever.
    known.set(node, null);
    known.set(node, compute(project, bare(node)));
  }
  return known.get(node);
}

export function isKnown(value: Constant): boolean {
  return value instanceof Map || Array.isArray(value) ? [...value.values()].every(isKnown) : value !== null;
}

/** The value if JSON carries it exactly, and otherwise `null`, which no rule accepts. */
export function scalar(value: Constant): Scalar {
  if (typeof value === 'number') return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : null;
  return typeof value === 'string' || typeof value === 'boolean' ? value : null;
}

export function initializerOf(project: Project, name: ts.Expression): ts.Expression | undefined {
  const declaration = symbolOf(project, name)?.valueDeclaration;
  const isConstant =
    declaration &&
    ts.isVariableDeclaration(declaration) &&
    isOwn(declaration) &&
    ts.getCombinedNodeFlags(declaration) & ts.NodeFlags.Const;
  return isConstant ? declaration.initializer : undefined;
}

function compute(project: Project, node: ts.Expression): Constant {
  const valueOf = (part: ts.Expression) => evaluate(project, part);
  if (ts.isStringLiteralLike(node)) return node.text;
  if (ts.isNumericLiteral(node)) return Number(node.text);
  if (node.kind === ts.SyntaxKind.TrueKeyword) return true;
  if (node.kind === ts.SyntaxKind.FalseKeyword) return false;
  if (ts.isIdentifier(node) && node.text === 'undefined') return undefined;
  if (ts.isIdentifier(node) || ts.isPropertyAccessExpression(node)) {
    const initializer = initializerOf(project, node);
    if (initializer) return valueOf(initializer);
    if (ts.isIdentifier(node)) return null;
    const owner = valueOf(node.expression);
    return owner instanceof Map ? owner.get(node.name.text) : null;
  }
  if (ts.isArrayLiteralExpression(node)) {
    return node.elements.flatMap((element) => {
      if (!ts.isSpreadElement(element)) return [valueOf(element)];
      const spread = valueOf(element.expression);
      return Array.isArray(spread) ? spread : [null];
    });
  }
  if (ts.isObjectLiteralExpression(node)) return computeObject(project, node);
  if (ts.isTemplateExpression(node)) {
    const parts = node.templateSpans.flatMap((span) => [scalar(valueOf(span.expression)), span.literal.text]);
    return parts.includes(null) ? null : node.head.text + parts.join('');
  }
  if (ts.isBinaryExpression(node)) {
    const [a, b, operator] = [valueOf(node.left), valueOf(node.right), node.operatorToken.kind];
    if (typeof a === 'number' && typeof b === 'number') return ARITHMETIC[operator]?.(a, b) ?? null;
    return typeof a === 'string' && typeof b === 'string' && operator === ts.SyntaxKind.PlusToken
      ? a + b
      : null;
  }
  return ts.isCallExpression(node) ? computeBinding(project, node) : null;
}

function computeObject(project: Project, node: ts.ObjectLiteralExpression): Constant {
  const members = new Map<string, Constant>();
  for (const member of node.properties) {
    if (ts.isSpreadAssignment(member)) {
      const spread = evaluate(project, member.expression);
      if (!(spread instanceof Map)) return null;
      for (const [name, value] of spread) members.set(name, value);
      continue;
    }
    const name = nameOf(member);
    if (name === undefined) return null;
    if (ts.isPropertyAssignment(member)) members.set(name, evaluate(project, member.initializer));
    else members.set(name, ts.isShorthandPropertyAssignment(member) ? evaluate(project, member.name) : null);
  }
  return members;
}

function computeBinding(project: Project, call: ts.CallExpression): Constant {
  const callee = sdkCallee(project, call);
  const [pointer] = call.arguments;
  if (callee === 'fromOperationId') return new Map([['source', 'operation_id']]);
  if (callee !== 'fromInput' || !pointer) return null;
  return new Map([
    ['source', 'input'],
    ['pointer', evaluate(project, pointer)],
  ]);
}
