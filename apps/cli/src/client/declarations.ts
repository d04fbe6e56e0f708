// Turns Actions' schemas into TypeScript. Their names and descriptions are a creator's text, so the compiler's printer
// writes each as a string literal, or it is reduced here to an identifier or a comment.
import {
  type ArraySchema,
  DEFINITION,
  definitionOf,
  isReference,
  isUnion,
  type ObjectSchema,
  type ReferenceSchema,
  type ValueSchema,
} from '@tokenward/contracts';
import { quote, visible } from '@tokenward/schemas/text';
import ts from 'typescript';

const { factory, SyntaxKind } = ts;

const HEADER =
  '// Written by `tokenward types`. Run it again when an Assistant changes.\n/* eslint-disable */';
const EXPORT = [factory.createModifier(SyntaxKind.ExportKeyword)];
const OPTIONAL = factory.createToken(SyntaxKind.QuestionToken);
const UNKNOWN = factory.createKeywordTypeNode(SyntaxKind.UnknownKeyword);
const NEVER = factory.createKeywordTypeNode(SyntaxKind.NeverKeyword);
const UNDEFINED = factory.createKeywordTypeNode(SyntaxKind.UndefinedKeyword);
const STRING = factory.createKeywordTypeNode(SyntaxKind.StringKeyword);
const NUMBER = factory.createKeywordTypeNode(SyntaxKind.NumberKeyword);
const BOOLEAN = factory.createKeywordTypeNode(SyntaxKind.BooleanKeyword);

export interface TypedAction {
  assistant: string;
  id: string;
  description: string;
  input_schema: object;
  output_schema: object;
}

/** A module of types alone. Its `Actions` is what `@tokenward/client` takes. */
export function declarationsOf(actions: TypedAction[]): string {
  const aliases = new Aliases();
  const members = actions.map(({ assistant, id, description, input_schema, output_schema }) => {
    const name = identifierOf(`${assistant} ${id}`);
    const types = factory.createTypeLiteralNode([
      member('input', new SchemaTypes(aliases, `${name}Input`, input_schema as ObjectSchema, true).root()),
      member(
        'result',
        new SchemaTypes(aliases, `${name}Result`, output_schema as ObjectSchema, false).root(),
      ),
    ]);
    return documented(member(`${assistant}/${id}`, types), { description });
  });
  const statements = [
    factory.createInterfaceDeclaration(EXPORT, 'Actions', undefined, undefined, members),
    ...aliases.declarations,
  ];
  const printer = ts.createPrinter({ newLine: ts.NewLineKind.LineFeed });
  const file = ts.createSourceFile('actions.ts', '', ts.ScriptTarget.Latest);
  const printed = statements.map((node) => printer.printNode(ts.EmitHint.Unspecified, node, file));
  return `${[HEADER, ...printed].join('\n\n')}\n`;
}

/** The named types of the module. */
class Aliases {
  readonly declarations: ts.Statement[] = [];
  readonly #uses = new Map<string, number>();

  /** No wanted name has a `$`, so a numbered one is nobody else's. */
  reserve(wanted: string): string {
    const use = (this.#uses.get(wanted) ?? 0) + 1;
    this.#uses.set(wanted, use);
    return use === 1 ? wanted : `${wanted}$${use}`;
  }

  declare(name: string, type: ts.TypeNode, schema: ValueSchema): void {
    const declaration = factory.createTypeAliasDeclaration(EXPORT, name, undefined, type);
    this.declarations.push(documented(declaration, schema));
  }
}

/** The types of one input or output schema, with those of its `$defs`. */
class SchemaTypes {
  readonly #names = new Map<ValueSchema, string>();

  constructor(
    private readonly aliases: Aliases,
    private readonly name: string,
    private readonly schema: ObjectSchema,
    private readonly isInput: boolean,
  ) {}

  root(): ts.TypeNode {
    const root = this.#named(this.schema, this.name);
    // A Map's iteration reaches what is added on the way, so a long chain of references needs no deep stack.
    for (const [schema, name] of this.#names) this.aliases.declare(name, this.#typeOf(schema), schema);
    return root;
  }

  #named(schema: ValueSchema, wanted: string): ts.TypeNode {
    const name = this.#names.get(schema) ?? this.aliases.reserve(wanted);
    this.#names.set(schema, name);
    return factory.createTypeReferenceNode(name);
  }

  #typeOf(schema: ValueSchema): ts.TypeNode {
    switch (schema.type) {
      case 'string':
        return schema.enum ? union(schema.enum.map(literal)) : STRING;
      case 'integer':
      case 'number':
        return schema.enum ? union(schema.enum.map(literal)) : NUMBER;
      case 'boolean':
        return schema.enum ? union(schema.enum.map(literal)) : BOOLEAN;
      case 'null':
        return factory.createLiteralTypeNode(factory.createNull());
      case 'array':
        // So that an input may be a constant.
        return this.isInput
          ? factory.createTypeOperatorNode(SyntaxKind.ReadonlyKeyword, this.#array(schema))
          : this.#array(schema);
      case 'object':
        return this.#object(schema);
      default:
        if (isUnion(schema)) return union(schema.anyOf.map((option) => this.#typeOf(option)));
        return isReference(schema) ? this.#reference(schema) : UNKNOWN;
    }
  }

  #reference(schema: ReferenceSchema): ts.TypeNode {
    const definition = schema.$ref.startsWith(DEFINITION) && definitionOf(schema, this.schema.$defs);
    if (!definition)
      throw new Error(`${this.name} refers to ${quote(schema.$ref)}, which is not in its $defs.`);
    return this.#named(definition, `${this.name}_${identifierOf(schema.$ref.slice(DEFINITION.length))}`);
  }

  #array({ prefixItems = [], items, minItems = 0, maxItems = Infinity }: ArraySchema): ts.TypeNode {
    const rest = items && maxItems > prefixItems.length && factory.createArrayTypeNode(this.#typeOf(items));
    if (rest && prefixItems.length === 0) return rest;
    const first = prefixItems.slice(0, maxItems).map((item, index) => {
      const type = this.#typeOf(item);
      return index < minItems ? type : factory.createOptionalTypeNode(type);
    });
    const tuple = factory.createTupleTypeNode(rest ? [...first, factory.createRestTypeNode(rest)] : first);
    return ts.setEmitFlags(tuple, ts.EmitFlags.SingleLine);
  }

  #object({ properties = {}, required, additionalProperties, propertyNames }: ObjectSchema): ts.TypeNode {
    const others = additionalProperties ? this.#typeOf(additionalProperties) : NEVER;
    const entries = Object.entries(properties);
    if (entries.length === 0)
      return propertyNames?.enum
        ? someOf(union(propertyNames.enum.map(literal)), others)
        : factory.createTypeLiteralNode([anyName(others)]);

    // An index signature must cover the named members too. They get names, or each level of nesting would double the text.
    const isCovered = others !== NEVER && others !== UNKNOWN;
    const needed = new Set(required);
    const covered = [others];
    const members = entries.map(([name, schema]) => {
      const type = isCovered
        ? this.#named(schema, `${this.name}_${identifierOf(name)}`)
        : this.#typeOf(schema);
      if (isCovered) covered.push(type, ...(needed.has(name) ? [] : [UNDEFINED]));
      return documented(member(name, type, !needed.has(name)), schema);
    });
    return factory.createTypeLiteralNode(others === NEVER ? members : [...members, anyName(union(covered))]);
  }
}

function union(types: ts.TypeNode[]): ts.TypeNode {
  return types.length > 1 ? factory.createUnionTypeNode([...new Set(types)]) : (types[0] ?? NEVER);
}

function literal(value: string | number | boolean): ts.TypeNode {
  if (typeof value === 'string') return factory.createLiteralTypeNode(factory.createStringLiteral(value));
  if (typeof value === 'boolean')
    return factory.createLiteralTypeNode(value ? factory.createTrue() : factory.createFalse());
  const size = factory.createNumericLiteral(Math.abs(value));
  return factory.createLiteralTypeNode(
    value < 0 ? factory.createPrefixUnaryExpression(SyntaxKind.MinusToken, size) : size,
  );
}

function member(name: string, type: ts.TypeNode, isOptional = false): ts.TypeElement {
  const key = /^[A-Za-z_]\w*$/.test(name) ? name : factory.createStringLiteral(name);
  return factory.createPropertySignature(undefined, key, isOptional ? OPTIONAL : undefined, type);
}

/** `[key: string]: type` */
function anyName(type: ts.TypeNode): ts.TypeElement {
  const key = factory.createParameterDeclaration(undefined, undefined, 'key', undefined, STRING);
  return factory.createIndexSignature(undefined, [key], type);
}

/** `{ [key in names]?: type }` */
function someOf(names: ts.TypeNode, type: ts.TypeNode): ts.TypeNode {
  const key = factory.createTypeParameterDeclaration(undefined, 'key', names);
  return factory.createMappedTypeNode(undefined, key, undefined, OPTIONAL, type, undefined);
}

function identifierOf(text: string): string {
  const words = text.match(/[A-Za-z0-9]+/g) ?? [];
  return words
    .map((word) => word.charAt(0).toUpperCase() + word.slice(1))
    .join('')
    .replace(/^\d/, '_$&');
}

function documented<Node extends ts.Node>(node: Node, schema: ValueSchema): Node {
  const parts = [
    schema.description && commentText(schema.description),
    schema.default !== undefined && `@default ${commentText(JSON.stringify(schema.default))}`,
  ].filter(Boolean);
  if (parts.length === 0) return node;
  return ts.addSyntheticLeadingComment(
    node,
    SyntaxKind.MultiLineCommentTrivia,
    `* ${parts.join(' ')} `,
    true,
  );
}

/** The printer escapes nothing in a comment. This neither ends it nor holds a tag that the compiler would obey. */
function commentText(text: string): string {
  return visible(text.replace(/\s+/g, ' ').trim(), Infinity)
    .replaceAll('*/', '*\\/')
    .replace(/(?<![A-Za-z0-9])@/g, '\\@');
}
