import { ts } from '../api.js';

const { TypeFlags } = ts;

const NUMBER = String.raw`-?\d+(\.\d+)?([eE][+-]?\d+)?`;

export const NUMBER_PATTERN = `^${NUMBER}$`;

export const isAbsent = ({ flags }: ts.Type): boolean => (flags & TypeFlags.VoidLike) !== 0;

export const isAny = ({ flags }: ts.Type): boolean => (flags & (TypeFlags.Any | TypeFlags.Unknown)) !== 0;

/** The types that a value of this type may have. */
export function optionsOf(checker: ts.TypeChecker, type: ts.Type): ts.Type[] {
  // The checker keeps an intersection whose members contradict each other.
  const isEmpty = (option: ts.Type) =>
    option.flags & TypeFlags.Never ||
    (option.isIntersection() && checker.isTypeAssignableTo(option, checker.getNeverType()));
  return (type.isUnion() ? type.types : [type]).filter((option) => !isEmpty(option));
}

/** The first test spares most types the second, which is slow. */
export const isList = (checker: ts.TypeChecker, type: ts.Type): boolean =>
  type.getNumberIndexType() !== undefined && checker.isArrayLikeType(type);

export function isInferredEmpty(checker: ts.TypeChecker, type: ts.Type): boolean {
  const symbol = type.getSymbol();
  return (
    (type.flags & TypeFlags.Object) !== 0 &&
    (!symbol || (symbol.flags & ts.SymbolFlags.ObjectLiteral) !== 0) &&
    type.getProperties().length + checker.getIndexInfosOfType(type).length === 0
  );
}

/** A brand exists only for the checker: of `string & Brand`, the value is the string. */
export function unbranded(checker: ts.TypeChecker, type: ts.Type): ts.Type {
  if (!type.isIntersection()) return type;
  const isValue = (part: ts.Type) =>
    !(part.flags & (TypeFlags.Object | TypeFlags.NonPrimitive)) || isList(checker, part);
  return type.types.find(isValue) ?? type;
}

export function literalOf(checker: ts.TypeChecker, type: ts.Type): string | number | boolean | undefined {
  if (type.isStringLiteral() || type.isNumberLiteral()) return type.value;
  return type.flags & TypeFlags.BooleanLiteral ? checker.typeToString(type) === 'true' : undefined;
}

/** Whether bounds that were written for one type can be meant for the other. A mapped type keeps comments, not types. */
export function areAlike(checker: ts.TypeChecker, written: ts.Type, options: ts.Type[]): boolean {
  const kindOf = (type: ts.Type) =>
    [TypeFlags.StringLike, TypeFlags.NumberLike, TypeFlags.BooleanLike, TypeFlags.Null].find(
      (flags) => unbranded(checker, type).flags & flags,
    ) ?? (isList(checker, type) ? 'array' : 'object');
  const kinds = new Set(options.map(kindOf));
  return optionsOf(checker, written).some((type) => isGeneric(type) || kinds.has(kindOf(type)));
}

export const isGeneric = ({ flags }: ts.Type): boolean => (flags & TypeFlags.InstantiableNonPrimitive) !== 0;

/** The strings of a template literal type. */
export function patternOf({ texts, types }: ts.TemplateLiteralType): string {
  const holes = types.map(({ flags }) =>
    flags & (TypeFlags.Number | TypeFlags.BigInt) ? NUMBER : '[\\s\\S]*',
  );
  const parts = texts.map(
    (text, index) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&') + (holes[index] ?? ''),
  );
  return `^${parts.join('')}$`;
}
