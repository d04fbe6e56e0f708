import { ts } from '../api.js';
import { findAll, isBuiltIn, isOwn, type Project, symbolOf } from '../project.js';

// The checker says what a type is, but forgets how it was written: the order of a union, and the aliases whose
// comments hold descriptions and bounds. A hint is that syntax, followed beside the type as far as it goes.

export interface Hint {
  node?: ts.TypeNode | undefined;
  scope: Scope;
  /** How the Action's function takes this value apart. */
  pattern?: ts.BindingName | undefined;
}

/** What was written for the type parameters. Equal scopes are one object, so that a recursive type meets itself. */
interface Scope {
  bound: ReadonlyMap<ts.Symbol | undefined, Hint>;
  depth: number;
}

export const NO_HINT: Hint = { scope: { bound: new Map(), depth: 0 } };

const MAX_STEPS = 60;
/** Arguments can grow at each level of a type that does not. */
const MAX_SCOPE_DEPTH = 8;

/** The language's own generic types that stand for their first argument, and those that stand for a part of it. */
const WHOLE = new Set(['Readonly', 'NonNullable', 'Promise', 'PromiseLike', 'Awaited']);
const PART = new Set(['Partial', 'Required', 'Pick', 'Omit', 'Extract', 'Exclude']);

const ids = new WeakMap<object, number>();
let lastId = 0;

export function idOf(thing: object | undefined): number {
  if (thing && !ids.has(thing)) ids.set(thing, ++lastId);
  return (thing && ids.get(thing)) ?? 0;
}

export const keyOf = ({ node, scope, pattern }: Hint): string => [node, scope, pattern].map(idOf).join('.');

export class Hints {
  readonly #scopes = new Map<string, Scope>();

  constructor(private readonly project: Project) {}

  /** The hint for a node that is written where `outer` is. */
  within(node: ts.TypeNode | undefined, { scope }: Hint = NO_HINT): Hint {
    if (!node || scope.bound.size === 0) return { ...NO_HINT, node };
    const argument = scope.bound.get(this.#named(node));
    if (argument) return argument;
    const isGeneric = findAll(node, ts.isTypeReferenceNode).some((use) => scope.bound.has(this.#named(use)));
    return isGeneric ? { node, scope } : { ...NO_HINT, node };
  }

  /** What is under the names, and the creator's declarations on the way to it, outermost first. */
  open(hint: Hint): { hint: Hint; declarations: ts.NamedDeclaration[] } {
    const { pattern } = hint;
    const declarations: ts.NamedDeclaration[] = [];
    let isPart = false;
    for (let steps = 0; hint.node && steps < MAX_STEPS; steps++) {
      const step = this.#step(hint.node, hint);
      if (!step) break;
      if (step.declaration && isOwn(step.declaration) && !isPart) declarations.push(step.declaration);
      isPart ||= step.isPart === true;
      hint = step.hint;
    }
    return { hint: { ...hint, pattern }, declarations };
  }

  /** The hints for the arguments of one of the language's own generic types, if an open hint names it. */
  argumentsOf(hint: Hint, name: RegExp): Hint[] {
    const symbol = hint.node && this.#named(hint.node);
    const isWanted = symbol?.declarations?.some(isBuiltIn) && name.test(symbol.name);
    return isWanted ? argumentsIn(hint.node).map((argument) => this.within(argument, hint)) : [];
  }

  /** The scope in which the members of an open hint's object type are written. */
  forMembers(hint: Hint): Hint {
    const bound = new Map<ts.Symbol | undefined, Hint>();
    const parts = [hint];
    for (const part of parts) {
      const { node } = part;
      if (!node || parts.length > MAX_STEPS) continue;
      const interfaces =
        this.#named(node)?.declarations?.filter(ts.isInterfaceDeclaration).filter(isOwn) ?? [];
      const inner = interfaces[0] ? this.#bind(interfaces[0], part) : part;
      for (const entry of inner.scope.bound) if (!bound.has(entry[0])) bound.set(...entry);
      const bases = interfaces.flatMap(({ heritageClauses }) => heritageClauses?.[0]?.types ?? []);
      for (const base of ts.isIntersectionTypeNode(node) ? node.types : bases)
        parts.push(this.open(this.within(base, inner)).hint);
    }
    return { scope: this.#scopeOf(bound), pattern: hint.pattern };
  }

  #step(
    node: ts.TypeNode,
    hint: Hint,
  ): { hint: Hint; declaration?: ts.NamedDeclaration; isPart?: boolean } | undefined {
    const isReadonly = ts.isTypeOperatorNode(node) && node.operator === ts.SyntaxKind.ReadonlyKeyword;
    if (isReadonly || ts.isParenthesizedTypeNode(node)) return { hint: this.within(node.type, hint) };
    if (ts.isIndexedAccessTypeNode(node)) {
      const owner = this.open(this.within(node.objectType, hint)).hint;
      if (node.indexType.kind === ts.SyntaxKind.NumberKeyword) {
        const items = this.itemsOf(owner);
        return items && { hint: items };
      }
      const { checker } = this.project;
      const key = checker.getTypeFromTypeNode(node.indexType);
      const member =
        key.isStringLiteral() && checker.getTypeFromTypeNode(node.objectType).getProperty(key.value);
      const declaration = member ? member.declarations?.find(ts.isPropertySignature) : undefined;
      return declaration && { declaration, hint: this.within(declaration.type, this.forMembers(owner)) };
    }
    const symbol = this.#named(node);
    const choices = symbol?.declarations?.find(ts.isEnumDeclaration);
    if (choices) return { declaration: choices, hint: NO_HINT };
    const [declared] = symbol?.declarations ?? [];
    if (symbol && declared && isBuiltIn(declared)) {
      const isPart = PART.has(symbol.name);
      return isPart || WHOLE.has(symbol.name)
        ? { hint: this.within(argumentsIn(node)[0], hint), isPart }
        : undefined;
    }
    const declaration = symbol?.declarations?.find(ts.isTypeAliasDeclaration);
    if (!declaration || (declaration.typeParameters && !isOwn(declaration))) return undefined;
    return { declaration, hint: this.within(declaration.type, this.#bind(declaration, hint)) };
  }

  /** The hint for the items of an open hint's array. */
  itemsOf(hint: Hint): Hint | undefined {
    return hint.node && ts.isArrayTypeNode(hint.node)
      ? this.within(hint.node.elementType, hint)
      : this.argumentsOf(hint, /^(Readonly)?Array$/)[0];
  }

  #bind({ typeParameters }: ts.InterfaceDeclaration | ts.TypeAliasDeclaration, use: Hint): Hint {
    const given = argumentsIn(use.node);
    const bound = (typeParameters ?? []).map(
      (parameter, index) =>
        [
          symbolOf(this.project, parameter.name),
          this.within(given[index] ?? parameter.default, use),
        ] as const,
    );
    return { scope: this.#scopeOf(new Map(bound)) };
  }

  #scopeOf(bound: Scope['bound']): Scope {
    const depth = 1 + Math.max(0, ...[...bound.values()].map(({ scope }) => scope.depth));
    if (bound.size === 0 || depth > MAX_SCOPE_DEPTH) return NO_HINT.scope;
    const key = [...bound].map(([parameter, hint]) => `${idOf(parameter)}=${keyOf(hint)}`).join();
    const scope = this.#scopes.get(key) ?? { bound, depth };
    this.#scopes.set(key, scope);
    return scope;
  }

  #named(node: ts.TypeNode): ts.Symbol | undefined {
    if (ts.isTypeReferenceNode(node)) return symbolOf(this.project, node.typeName);
    if (ts.isExpressionWithTypeArguments(node)) return symbolOf(this.project, node.expression);
    return ts.isImportTypeNode(node) && node.qualifier ? symbolOf(this.project, node.qualifier) : undefined;
  }
}

function argumentsIn(node: ts.TypeNode | undefined): readonly ts.TypeNode[] {
  return (node as ts.NodeWithTypeArguments | undefined)?.typeArguments ?? [];
}
