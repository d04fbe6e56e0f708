import type { Field, Form, Note, TypeNode } from '../../report.js';
import { ts } from '../api.js';
import { scalar } from '../constants.js';
import { notesOn } from '../jsdoc.js';
import { isBuiltIn, isInSdk, isOwn, nameOf, ownPlace, placeOf, type Project, shorten } from '../project.js';
import { defaultOf } from './defaults.js';
import { type Hint, type Hints, idOf, keyOf, NO_HINT } from './hints.js';
import {
  areAlike,
  isAbsent,
  isAny,
  isGeneric,
  isInferredEmpty,
  isList,
  literalOf,
  NUMBER_PATTERN,
  optionsOf,
  patternOf,
  unbranded,
} from './kinds.js';
import type { TypeTable } from './type-table.js';

const { TypeFlags, SymbolFlags } = ts;

const PLAIN: [ts.TypeFlags, TypeNode][] = [
  [TypeFlags.Any | TypeFlags.Unknown, { kind: 'any' }],
  [TypeFlags.StringLike, { kind: 'string' }],
  [TypeFlags.NumberLike, { kind: 'number' }],
  [TypeFlags.Null, { kind: 'null' }],
];

/** Turns the checker's types into the report's. An input is plain JSON; a result may also hold instances and what has `toJSON`. */
export class TypeReader {
  readonly #checker: ts.TypeChecker;

  constructor(
    private readonly project: Project,
    private readonly table: TypeTable,
    private readonly hints: Hints,
    private readonly role: 'input' | 'result',
  ) {
    this.#checker = project.checker;
  }

  /** The index of a value that has one of these types. */
  indexOf(options: ts.Type[], written: Hint = NO_HINT): number {
    const { hint, declarations } = this.hints.open(written);
    const [only] = options;
    // However an object type was reached, its members are written in the same place.
    const isObject =
      options.length === 1 && only?.getSymbol()?.members && !isList(this.#checker, only) && !isUnion(hint);
    const used = isObject && !isMapped(only) ? { ...this.hints.forMembers(hint) } : hint;
    const key = `${this.role} ${options.map(idOf).join()} ${keyOf(used)}`;
    return this.#under(
      declarations,
      this.table.add(key, () => this.#read(options, used)),
    );
  }

  /** The types of a value that is there. */
  present(type: ts.Type): ts.Type[] {
    return optionsOf(this.#checker, type).filter((option) => !isAbsent(option));
  }

  /** Adds what the comments on these declarations say. */
  #under(declarations: ts.NamedDeclaration[], index: number): number {
    return declarations.reduceRight((type, declaration) => {
      const isNamed = ts.isTypeAliasDeclaration(declaration);
      const notes = notesOn(declaration);
      if (!isNamed && notes.length === 0) return type;
      return this.table.add(`${idOf(declaration)} of ${type}`, () => ({
        kind: 'alias',
        type,
        notes,
        at: placeOf(declaration),
        ...(isNamed && { name: declaration.name.text }),
      }));
    }, index);
  }

  #read(options: ts.Type[], hint: Hint): TypeNode {
    const [first] = options;
    if (!first) return unsupported('other', 'undefined');
    if (hint.node && ts.isUnionTypeNode(hint.node)) return either(this.#split(options, hint.node, hint));
    const values = this.#inOrder(options, hint).map((option) =>
      literalOf(this.#checker, unbranded(this.#checker, option)),
    );
    if (values.every((value) => value !== undefined)) return { kind: 'choice', values: values.map(scalar) };
    if (options.length === 1) return this.#readOne(first, hint);
    const inner = { ...NO_HINT, pattern: hint.pattern };
    const isNull = (option: ts.Type) => Number((option.flags & TypeFlags.Null) !== 0);
    return either(
      options.toSorted((a, b) => isNull(a) - isNull(b)).map((option) => this.indexOf([option], inner)),
    );
  }

  /** Gives each written part of a union the options that it stands for. Two aliases of `string` both stand for it. */
  #split(options: ts.Type[], union: ts.UnionTypeNode, hint: Hint): number[] {
    const [all, unclaimed] = [new Set(options), new Set(options)];
    const parts = union.types.map((node) => {
      const part = this.hints.within(node, hint);
      const types = part.node ? optionsOf(this.#checker, this.#checker.getTypeFromTypeNode(part.node)) : [];
      const claimed = types.filter((type) => all.has(type));
      for (const type of claimed) unclaimed.delete(type);
      return { part, types, claimed };
    });
    // What is written with type parameters is not the type that the checker made of it.
    for (const { part, types, claimed } of parts) {
      for (const option of part.scope.depth > 0 ? unclaimed : []) {
        if (!types.some((type) => isGeneric(type) || (type.symbol && type.symbol === option.symbol)))
          continue;
        claimed.push(option);
        unclaimed.delete(option);
      }
    }
    return [...parts, { part: NO_HINT, claimed: [...unclaimed] }]
      .filter(({ claimed }) => claimed.length > 0)
      .map(({ part, claimed }) => this.indexOf(claimed, { ...part, pattern: hint.pattern }));
  }

  /** `(typeof KINDS)[number]` has the order of the list. */
  #inOrder(options: ts.Type[], { node }: Hint): ts.Type[] {
    const list =
      node && ts.isIndexedAccessTypeNode(node) && this.#checker.getTypeFromTypeNode(node.objectType);
    if (!list || !this.#checker.isTupleType(list)) return options;
    const items = this.#checker.getTypeArguments(list as ts.TypeReference);
    return options.toSorted((a, b) => items.indexOf(a) - items.indexOf(b));
  }

  #readOne(branded: ts.Type, hint: Hint): TypeNode {
    const checker = this.#checker;
    const type = unbranded(checker, branded);
    if (type.flags & TypeFlags.Number && branded.getProperty('__integer')) return { kind: 'integer' };
    if (type.flags & TypeFlags.TemplateLiteral)
      return this.#text({ pattern: patternOf(type as ts.TemplateLiteralType) });
    const plain = PLAIN.find(([flags]) => type.flags & flags);
    if (plain) return plain[1];
    if (type.flags & TypeFlags.NonPrimitive) return this.#anyObject();
    if (!(type.flags & TypeFlags.StructuredType)) return this.#refuse(type);
    if (checker.isTupleType(type)) return this.#readTuple(type as ts.TupleTypeReference, hint);
    const items = isList(checker, type) && type.getNumberIndexType();
    // An inferred `{}` says nothing of the value: it is a table that the code fills, or `unknown` less null.
    if (this.role === 'result' && isInferredEmpty(checker, type))
      return type.getSymbol() ? this.#anyObject() : { kind: 'any' };
    if (!items) return this.readObject(type, hint);
    if (items.flags & TypeFlags.Never) return { kind: 'tuple', items: [] };
    return { kind: 'array', items: this.indexOf(this.present(items), this.hints.itemsOf(hint)) };
  }

  #readTuple(type: ts.TupleTypeReference, hint: Hint): TypeNode {
    const { elementFlags, minLength, fixedLength } = type.target;
    if (fixedLength < elementFlags.length - 1) return this.#refuse(type);
    const elements = hint.node && ts.isTupleTypeNode(hint.node) ? [...hint.node.elements] : [];
    const types = this.#checker.getTypeArguments(type).slice(0, elementFlags.length);
    const items = types.map((item, index) => {
      let node = elements.length === types.length ? elements[index] : undefined;
      while (node && (ts.isNamedTupleMember(node) || ts.isOptionalTypeNode(node) || ts.isRestTypeNode(node)))
        node = node.type;
      const written = this.hints.within(node, hint);
      const inner = index < fixedLength ? written : this.hints.itemsOf(this.hints.open(written).hint);
      return this.indexOf(this.present(item), inner);
    });
    return {
      kind: 'tuple',
      items: items.slice(0, fixedLength),
      required: minLength,
      rest: items[fixedLength],
    };
  }

  /** The hint must be open. */
  readObject(type: ts.Type, hint: Hint): TypeNode {
    const special = this.#readSpecial(type);
    if (special) return special;
    const scope = hint.node ? this.hints.forMembers(hint) : hint;
    const [keysHint, valuesHint] = this.hints.argumentsOf(hint, /^Record$/);
    const fields = this.#membersOf(type).flatMap(
      (member) => this.#readMember(member, scope, valuesHint) ?? [],
    );

    const indexes = this.#checker
      .getIndexInfosOfType(type)
      .filter((index) => !(index.keyType.flags & TypeFlags.ESSymbol) && this.present(index.type).length > 0);
    const index = indexes.find(({ keyType }) => keyType.flags & TypeFlags.String) ?? indexes[0];
    if (!index) return { kind: 'object', fields, name: nameOfType(type) };
    const isNumbered = index.keyType.flags & TypeFlags.NumberLike;
    if (indexes.length > 1 && !(index.keyType.flags & TypeFlags.String)) return this.#refuse(type);
    return {
      kind: 'map',
      fields,
      keys: isNumbered
        ? this.table.add('numeric key', () => this.#text({ pattern: NUMBER_PATTERN }))
        : this.indexOf(
            [index.keyType],
            keysHint && !isUnion(this.hints.open(keysHint).hint) ? keysHint : undefined,
          ),
      values: this.indexOf(
        this.present(index.type),
        valuesHint ?? this.hints.within(index.declaration?.type, scope),
      ),
    };
  }

  /** An object that is more than its members. */
  #readSpecial(type: ts.Type): TypeNode | undefined {
    const checker = this.#checker;
    if (type.getCallSignatures().length + type.getConstructSignatures().length > 0)
      return unsupported('function');
    const symbol = type.getSymbol();
    const declared =
      symbol && symbol.flags & (SymbolFlags.Interface | SymbolFlags.Class)
        ? symbol.declarations?.[0]
        : undefined;
    const isNative = declared && isBuiltIn(declared);
    if (declared && !isNative && isInSdk(declared)) {
      if (symbol?.name === 'File') return { kind: 'file' };
      if (symbol?.name === 'Context') return unsupported('context');
    }
    const toJson = this.role === 'result' ? type.getProperty('toJSON') : undefined;
    const [converter] = toJson ? checker.getTypeOfSymbol(toJson).getCallSignatures() : [];
    if (converter && isNative && symbol?.name === 'Date') return this.#text({ format: 'date-time' });
    if (converter && !type.getProperty('BYTES_PER_ELEMENT'))
      return { kind: 'alias', type: this.indexOf(this.present(converter.getReturnType())), notes: [] };
    const hasMethods = () => this.#membersOf(type).some(({ flags }) => flags & SymbolFlags.Method);
    const isData = () => !isNative || !(type.getProperty('stack') || symbol?.valueDeclaration);
    return declared && !isOwn(declared) && (hasMethods() || !isData()) ? this.#refuse(type) : undefined;
  }

  /** Those that JSON can name. Of an instance in a result, those that are not on its prototype. */
  #membersOf(type: ts.Type): ts.Symbol[] {
    const isInherited = ({ flags, valueDeclaration }: ts.Symbol) =>
      flags & (SymbolFlags.Method | SymbolFlags.Accessor) &&
      valueDeclaration &&
      isOwn(valueDeclaration) &&
      ts.isClassLike(valueDeclaration.parent);
    return this.#checker
      .getPropertiesOfType(type)
      .filter((member) => !/^__[@#]/.test(String(member.escapedName)))
      .filter((member) => this.role === 'input' || !isInherited(member));
  }

  #readMember(member: ts.Symbol, scope: Hint, valuesHint: Hint | undefined): Field | undefined {
    const checker = this.#checker;
    const { name } = member;
    const type = checker.getTypeOfSymbol(member);
    const options = this.present(type);
    if (options.length === 0) return undefined;

    const all = member.declarations ?? [];
    const declarations = all.filter((declaration) => {
      const node = typeNodeOf(declaration);
      return !node || areAlike(checker, checker.getTypeFromTypeNode(node), options);
    });
    const node = declarations.map(typeNodeOf).find((node) => node !== undefined);
    const { pattern } = scope;
    const element =
      pattern && ts.isObjectBindingPattern(pattern)
        ? pattern.elements.find((one) => !one.dotDotDotToken && keyIn(one) === name)
        : undefined;
    const hint = valuesHint ?? this.hints.within(node, scope);
    const own = declarations.filter(isOwn);
    const given =
      this.role === 'input'
        ? defaultOf(
            this.project,
            options,
            [...own, ...this.hints.open(hint).declarations],
            element?.initializer,
          )
        : undefined;
    const mayBeAbsent =
      (member.flags & SymbolFlags.Optional) !== 0 ||
      optionsOf(checker, type).some(isAbsent) ||
      // A member whose type is an inferred `any` may be undefined, so it is optional.
      (this.role === 'result' && !node && !valuesHint && isAny(type));
    const inner = element && !ts.isIdentifier(element.name) ? element.name : undefined;
    return {
      name,
      type: this.#under(own, this.indexOf(options, { ...hint, pattern: inner })),
      optional: mayBeAbsent || given !== undefined,
      ...(given !== undefined && { default: JSON.stringify(given) }),
      at: all.map(ownPlace).find((place) => place !== undefined),
    };
  }

  #anyObject(): TypeNode {
    return { kind: 'map', values: this.indexOf([this.#checker.getUnknownType()]) };
  }

  #text(bound: Note): TypeNode {
    return { kind: 'alias', type: this.indexOf([this.#checker.getStringType()]), notes: [bound] };
  }

  #refuse(type: ts.Type): TypeNode {
    return unsupported('other', this.#checker.typeToString(type));
  }
}

export function unsupported(form: Form, detail = ''): TypeNode {
  return { kind: 'unsupported', form, detail: shorten(detail) };
}

function either(options: number[]): TypeNode {
  const [type] = options;
  return type !== undefined && options.length === 1
    ? { kind: 'alias', type, notes: [] }
    : { kind: 'union', options };
}

const isUnion = ({ node }: Hint): boolean => node !== undefined && ts.isUnionTypeNode(node);

const isMapped = (type: ts.Type): boolean =>
  ((type as ts.ObjectType).objectFlags & ts.ObjectFlags.Mapped) !== 0;

const keyIn = ({ propertyName, name }: ts.BindingElement): string | undefined =>
  nameOf({ name: propertyName ?? (ts.isIdentifier(name) ? name : undefined) });

function nameOfType(type: ts.Type): string | undefined {
  const name = (type.aliasSymbol ?? type.getSymbol())?.name;
  return name?.startsWith('__') ? undefined : name;
}

function typeNodeOf(member: ts.Declaration): ts.TypeNode | undefined {
  const isTyped =
    ts.isPropertySignature(member) || ts.isPropertyDeclaration(member) || ts.isParameter(member);
  return isTyped ? member.type : undefined;
}
