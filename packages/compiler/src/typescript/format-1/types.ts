import type { Form } from '../../report.js';
import { ts } from '../api.js';
import { notesOn } from '../jsdoc.js';
import { isInSdk, isOwn, nameOf, ownPlace, type Project, report, symbolOf } from '../project.js';
import {
  choice,
  endless,
  fieldsOf,
  isRefused,
  lazy,
  type Member,
  type Shape,
  underlying,
  unite,
  unsupported,
  valuesOf,
} from './shapes.js';
import { intersect, UTILITIES } from './utilities.js';

// Types are read from their syntax, with the checker only resolving names. The checker's own types forget
// what a contract needs: the order of a union, and the aliases that carry bounds or mean `Integer`.

const Kind = ts.SyntaxKind;

const KEYWORDS: Partial<Record<ts.SyntaxKind, 'string' | 'number' | 'boolean'>> = {
  [Kind.StringKeyword]: 'string',
  [Kind.NumberKeyword]: 'number',
  [Kind.BooleanKeyword]: 'boolean',
};

const FORMS: Partial<Record<ts.SyntaxKind, Form>> = {
  [Kind.AnyKeyword]: 'any',
  [Kind.UnknownKeyword]: 'any',
  [Kind.ObjectKeyword]: 'any',
  [Kind.UndefinedKeyword]: 'null',
  [Kind.VoidKeyword]: 'null',
  [Kind.TupleType]: 'tuple',
};

const SDK_TYPES = new Map<string, Shape>([
  ['Integer', { kind: 'integer' }],
  ['File', { kind: 'file' }],
  ['Context', unsupported('context', '')],
]);

interface Scope {
  project: Project;
  /** The arguments of the generic type being read. */
  bound: Map<ts.Symbol | undefined, Shape>;
  /** The generic types that led here. To meet one again is to expand without end. */
  open: ts.Symbol[];
}

const named = new WeakMap<ts.Symbol, Shape>();

export function shapeOf(project: Project, node: ts.TypeNode): Shape {
  return read({ project, bound: new Map(), open: [] }, node);
}

function read(scope: Scope, node: ts.TypeNode): Shape {
  const keyword = KEYWORDS[node.kind];
  if (keyword) return { kind: keyword };
  if (ts.isParenthesizedTypeNode(node)) return read(scope, node.type);
  if (ts.isArrayTypeNode(node)) return { kind: 'array', items: lazy(() => read(scope, node.elementType)) };
  if (ts.isTypeLiteralNode(node)) return readObject(scope, node.members, []);
  if (ts.isUnionTypeNode(node)) return readUnion(scope, node, node.types);
  if (ts.isIntersectionTypeNode(node)) return derive(scope, node, node.types, intersect);
  if (ts.isTypeReferenceNode(node)) return readReference(scope, node, node.typeName);
  if (ts.isExpressionWithTypeArguments(node)) return readReference(scope, node, node.expression);
  if (ts.isImportTypeNode(node) && node.qualifier) return readReference(scope, node, node.qualifier);
  if (ts.isIndexedAccessTypeNode(node)) return readAccess(scope, node);
  if (ts.isTypeOperatorNode(node) && node.operator === Kind.ReadonlyKeyword) return read(scope, node.type);
  if (ts.isTypeOperatorNode(node) && node.operator === Kind.KeyOfKeyword) {
    return derive(scope, node, [node.type], ([type]) =>
      choice(fieldsOf(type)?.map(({ name }) => name) ?? []),
    );
  }
  if (ts.isLiteralTypeNode(node) && node.literal.kind === Kind.NullKeyword) return refuse(node, 'null');
  if (ts.isLiteralTypeNode(node)) {
    return { kind: 'choice', values: [ts.isStringLiteralLike(node.literal) ? node.literal.text : null] };
  }
  if (ts.isTypeQueryNode(node))
    return readConstant(scope, node, scope.project.checker.getTypeFromTypeNode(node));
  return refuse(node, FORMS[node.kind]);
}

function refuse(node: ts.Node, form: Form = 'other'): Shape {
  const at = ownPlace(node);
  return unsupported(form, at ? node.getText() : 'a type of the SDK', at);
}

/** A type made from others. If it cannot be, a refused one among them is the cause. */
function derive(
  scope: Scope,
  node: ts.Node,
  parts: readonly ts.TypeNode[],
  make: (shapes: Shape[]) => Shape | undefined,
  form?: Form,
): Shape {
  const shapes = parts.map((part) => read(scope, part));
  return make(shapes) ?? shapes.find(isRefused) ?? refuse(node, form);
}

function readUnion(scope: Scope, node: ts.Node, parts: readonly ts.TypeNode[]): Shape {
  const written = parts.flatMap((part) =>
    ts.isLiteralTypeNode(part) && ts.isStringLiteralLike(part.literal) ? part.literal.text : [],
  );
  if (new Set(written).size < written.length) report(scope.project, node, 'choice_repeated');
  return derive(scope, node, parts, unite, 'union');
}

function readObject(scope: Scope, members: readonly ts.TypeElement[], inherited: Member[]): Shape {
  const fields = new Map(inherited.map((field) => [field.name, field]));
  for (const member of members) {
    const name = nameOf(member);
    if (ts.isIndexSignatureDeclaration(member)) return refuse(member, 'dictionary');
    if (!ts.isPropertySignature(member) || name === undefined) return refuse(member);
    const at = ownPlace(member);
    const type = lazy(() => readField(scope, member));
    const notes = at ? notesOn(member) : [];
    fields.set(name, {
      name,
      at,
      optional: !!member.questionToken,
      type: { kind: 'alias', type, notes, at },
    });
  }
  return { kind: 'object', fields: [...fields.values()] };
}

function readField(scope: Scope, { type, questionToken }: ts.PropertySignature): Shape {
  if (!type) return unsupported('missing', 'this field');
  if (!questionToken || !ts.isUnionTypeNode(type)) return read(scope, type);
  const present = type.types.filter(({ kind }) => kind !== Kind.UndefinedKeyword);
  return readUnion(scope, type, present);
}

function readReference(scope: Scope, node: ts.NodeWithTypeArguments, name: ts.Node): Shape {
  const symbol = symbolOf(scope.project, name);
  const [declaration] = symbol?.declarations ?? [];
  if (!symbol || !declaration) return refuse(node, 'unresolved');
  const known = scope.bound.get(symbol) ?? (isInSdk(declaration) ? SDK_TYPES.get(symbol.name) : undefined);
  if (known) return known;
  if (isOwn(declaration) || isInSdk(declaration)) return readNamed(scope, node, symbol);
  const utility = UTILITIES.get(symbol.name);
  if (!utility) return refuse(node);
  return derive(scope, node, node.typeArguments ?? [], ([first, second]) => first && utility(first, second));
}

function readNamed(outer: Scope, use: ts.NodeWithTypeArguments, symbol: ts.Symbol): Shape {
  const known = named.get(symbol);
  if (known) return known;
  const interfaces = symbol.declarations?.filter(ts.isInterfaceDeclaration) ?? [];
  const declaration = symbol.declarations?.find(ts.isTypeAliasDeclaration) ?? interfaces[0];
  if (!declaration) return refuse(use);
  if (outer.open.includes(symbol)) return endless(ownPlace(use));

  const { project } = outer;
  const parameters = declaration.typeParameters;
  const scope: Scope = { project, bound: new Map(), open: parameters ? [...outer.open, symbol] : [] };
  for (const [index, parameter] of (parameters ?? []).entries()) {
    const given = use.typeArguments?.[index];
    const argument = given ? read(outer, given) : parameter.default && read(scope, parameter.default);
    scope.bound.set(symbolOf(project, parameter.name), argument ?? refuse(use));
  }

  const at = ownPlace(declaration);
  const notes = at ? notesOn(declaration) : [];
  // Like the docstring of a `TypedDict`, the comment on an interface is no description.
  const bounds = notes.filter((note) => typeof note !== 'string');
  const shape: Shape = ts.isTypeAliasDeclaration(declaration)
    ? { kind: 'alias', at, notes, type: lazy(() => read(scope, declaration.type)) }
    : {
        kind: 'alias',
        at: bounds[0] ? at : undefined,
        notes: bounds,
        type: lazy(() => readInterface(scope, interfaces)),
      };
  if (!parameters) named.set(symbol, shape);
  return shape;
}

function readInterface(scope: Scope, declarations: ts.InterfaceDeclaration[]): Shape {
  const inherited: Member[] = [];
  for (const base of declarations.flatMap(({ heritageClauses }) => heritageClauses?.[0]?.types ?? [])) {
    const shape = read(scope, base);
    const fields = fieldsOf(shape);
    if (!fields) return isRefused(shape) ? shape : refuse(base);
    inherited.push(...fields);
  }
  const members = declarations.flatMap((declaration) => declaration.members);
  return readObject(scope, members, inherited);
}

/** `Zone['id']`, `Zones[number]` and `typeof KINDS[number]`. */
function readAccess(scope: Scope, node: ts.IndexedAccessTypeNode): Shape {
  const { objectType, indexType } = node;
  if (indexType.kind !== Kind.NumberKeyword) {
    return derive(scope, node, [objectType, indexType], ([type, keys]) => {
      const fields = valuesOf(keys)?.map((key) => fieldsOf(type)?.find(({ name }) => name === key)?.type);
      return fields?.every((field) => field !== undefined) ? unite(fields) : undefined;
    });
  }
  const { checker } = scope.project;
  const list = checker.getTypeFromTypeNode(objectType);
  if (checker.isTupleType(list)) {
    const items = checker.getTypeArguments(list as ts.TupleTypeReference);
    return unite(items.map((item) => readConstant(scope, node, item))) ?? refuse(node, 'constant');
  }
  return derive(scope, node, [objectType], ([shape]) => {
    const type = shape && underlying(shape);
    return type?.kind === 'array' ? type.items() : undefined;
  });
}

/** The type of a value, as far as it is made of string literals. */
function readConstant(scope: Scope, node: ts.Node, type: ts.Type): Shape {
  if (type.isStringLiteral()) return { kind: 'choice', values: [type.value] };
  if (!((type.getSymbol()?.flags ?? 0) & ts.SymbolFlags.ObjectLiteral)) return refuse(node, 'constant');
  const fields = type.getProperties().map((property): Member => {
    const value = lazy(() => readConstant(scope, node, scope.project.checker.getTypeOfSymbol(property)));
    return { name: property.name, optional: false, type: { kind: 'alias', type: value, notes: [] } };
  });
  return { kind: 'object', fields };
}
