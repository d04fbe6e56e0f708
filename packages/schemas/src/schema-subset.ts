import {
  CONTRACT_LIMITS,
  DEFINITION,
  type Definitions,
  definitionOf,
  type Format,
  isReference,
  isUnion,
  LIMITS,
  type ObjectSchema,
  type ValueSchema,
} from '@tokenward/contracts';
import { Fitting } from './fitting.js';
import type { PatternChecker } from './pattern.js';
import { own } from './pointer.js';
import { dotted, type Path, type Report } from './report.js';
import { kindOf, NODE_SHAPES } from './schema-nodes.js';
import { checkShape, isTable } from './shape.js';
import { quote } from './text.js';
import { valueProblem } from './value.js';
import type { Work } from './work.js';

/** What all the schemas of one contract share. */
export interface SchemaRules {
  format: Format;
  checkPattern: PatternChecker;
  /** Pays for checking their defaults. */
  work: Work;
}

/** A name that needs no escape in a `$ref`, so that every reader finds the same definition. */
const DEFINITION_NAME = /^(?!__proto__$)[\w$.-]{1,128}$/;
/** How many unions and references may follow one another before a type. */
const MAX_DETOURS = 8;

/** Whether an untrusted value is an object schema of the subset that an Action's types can produce. */
export function checkSchema(
  schema: unknown,
  root: Path,
  rules: SchemaRules,
  report: Report,
): schema is ObjectSchema {
  const { schemaValues } = CONTRACT_LIMITS[rules.format];
  if (!isTable(schema) || schema.type !== 'object') {
    report(root, 'invalid_schema', `${dotted(root)} must be an object; use a TypedDict or an object type`);
    return false;
  }
  if (countValues(schema) > schemaValues) {
    report(
      root,
      'schema_too_large',
      `${dotted(root)} holds over ${schemaValues} values; use fewer fields or choices`,
    );
    return false;
  }
  return new SchemaCheck(root, rules, report).run(schema);
}

class SchemaCheck {
  #isValid = true;
  #definitions: Record<string, unknown> = {};
  readonly #defaults: [ValueSchema, Path][] = [];

  constructor(
    private readonly root: Path,
    private readonly rules: SchemaRules,
    private readonly reportFault: Report,
  ) {}

  run(schema: Record<string, unknown>): boolean {
    const { $defs = {}, ...rest } = schema;
    const defines = this.rules.format === 2 && isTable($defs);
    if (defines) this.#definitions = $defs;
    this.#visit(defines ? rest : schema, this.root, 1);
    for (const [name, definition] of Object.entries(this.#definitions)) {
      const at = [...this.root, '$defs', name];
      if (!DEFINITION_NAME.test(name))
        this.#refuse(at, 'needs a name of ASCII letters and digits; rename the type');
      this.#visit(definition, at, 2);
    }
    // Each of these reads schemas that the step before has found sound.
    const definitions = this.#definitions as Definitions;
    if (this.#isValid) this.#checkDetours(definitions);
    if (this.#isValid) this.#checkDefaults(definitions);
    return this.#isValid;
  }

  readonly #report: Report = (...fault) => {
    this.#isValid = false;
    this.reportFault(...fault);
  };

  #refuse(at: Path, problem: string): void {
    this.#report(at, 'invalid_schema', `${dotted(at)} ${problem}`);
  }

  #visit(node: unknown, at: Path, level: number, place?: 'member' | 'option'): void {
    const { format } = this.rules;
    if (level > LIMITS.schemaDepth) {
      const message = `${dotted(this.root)} nests over ${LIMITS.schemaDepth} levels deep; flatten the type`;
      return this.#report(at, 'schema_too_large', message);
    }
    const shape = isTable(node) && own(NODE_SHAPES[format], kindOf(node, format));
    if (!shape) {
      const types = `string, integer, number, boolean, ${format === 2 ? 'null, ' : ''}array or object`;
      return this.#refuse(at, `needs one \`type\`: ${types}`);
    }
    if (!checkShape(shape, node, at, this.#report)) return;
    const schema = node as ValueSchema;
    if (schema.default !== undefined && format === 2) {
      if (place === 'member') this.#defaults.push([schema, at]);
      else this.#refuse(at, 'has a default but is no member of an object; remove the default');
    }
    if (isUnion(schema) && place === 'option') this.#refuse(at, 'is a union within a union; merge the two');
    else this.#checkKeywords(schema, at, level);
  }

  #checkKeywords(schema: ValueSchema, at: Path, level: number): void {
    // A keyword that the format lacks has been reported, but its value has not been checked.
    const isWide = this.rules.format === 2;
    switch (schema.type) {
      case 'string': {
        const problem = schema.pattern === undefined ? undefined : this.rules.checkPattern(schema.pattern);
        if (problem)
          this.#report([...at, 'pattern'], 'invalid_pattern', `the pattern of ${dotted(at)} ${problem}`);
        return this.#checkOrder(schema, 'minLength', 'maxLength', at);
      }
      case 'integer':
      case 'number':
        for (const low of ['minimum', 'exclusiveMinimum'] as const)
          for (const high of ['maximum', 'exclusiveMaximum'] as const)
            this.#checkOrder(schema, low, high, at);
        return;
      case 'array':
        this.#checkOrder(schema, 'minItems', 'maxItems', at);
        for (const [index, item] of ((isWide && schema.prefixItems) || []).entries())
          this.#visit(item, [...at, 'prefixItems', String(index)], level + 1);
        if (!isWide || schema.items !== false) return this.#visit(schema.items, [...at, 'items'], level + 1);
        if ((schema.minItems ?? 0) > (schema.prefixItems?.length ?? 0))
          this.#refuse(at, 'needs more items than it gives types for; lower `minItems`');
        return;
      case 'boolean':
      case 'null':
        return;
      case 'object':
        return this.#checkMembers(schema, at, level);
      case undefined:
        if (isUnion(schema)) {
          for (const [index, option] of schema.anyOf.entries())
            this.#visit(option, [...at, 'anyOf', String(index)], level, 'option');
        } else if (isReference(schema)) {
          const name = schema.$ref.startsWith(DEFINITION) ? schema.$ref.slice(DEFINITION.length) : '';
          if (!Object.hasOwn(this.#definitions, name))
            this.#refuse(
              at,
              `refers to ${quote(schema.$ref)}; write \`${DEFINITION}\` and a name in \`$defs\``,
            );
        }
    }
  }

  #checkMembers(schema: ObjectSchema, at: Path, level: number): void {
    const { properties = {}, required = [], additionalProperties, propertyNames } = schema;
    for (const name of required.filter((name) => !Object.hasOwn(properties, name)))
      this.#refuse(at, `requires ${quote(name)} but gives it no type; add it to \`properties\``);
    for (const [name, member] of Object.entries(properties))
      this.#visit(member, [...at, 'properties', name], level + 1, 'member');
    if (!additionalProperties) return;
    this.#checkOrder(schema, 'minProperties', 'maxProperties', at);
    this.#visit(additionalProperties, [...at, 'additionalProperties'], level + 1);
    if (propertyNames) this.#visit(propertyNames, [...at, 'propertyNames'], level + 1);
  }

  #checkOrder<K extends string>(node: Partial<Record<K, number>>, low: K, high: K, at: Path): void {
    const [from = -Infinity, to = Infinity] = [node[low], node[high]];
    const isOpen = `${low}${high}`.includes('exclusive');
    if (typeof from !== 'number' || typeof to !== 'number' || (isOpen ? from < to : from <= to)) return;
    const mend = `keep \`${low}\` ${isOpen ? '' : 'at or '}below \`${high}\``;
    this.#report(at, 'invalid_schema', `no value fits ${dotted(at)}; ${mend}`);
  }

  /** A definition that leads back to itself, through no object or list, would send an agent's validator round for ever. */
  #checkDetours(definitions: Definitions): void {
    // Each round keeps the definitions that lead to one that the round before kept.
    let unsettled = new Set(Object.values(definitions));
    for (let round = 0; round < MAX_DETOURS; round++) {
      const before = unsettled;
      const leadsOn = (schema: ValueSchema): boolean =>
        isUnion(schema)
          ? schema.anyOf.some(leadsOn)
          : isReference(schema) && before.has(definitionOf(schema, definitions) ?? schema);
      unsettled = new Set([...before].filter(leadsOn));
    }
    for (const [name] of Object.entries(definitions).filter(([, schema]) => unsettled.has(schema)))
      this.#refuse(
        [...this.root, '$defs', name],
        'is only a name for itself; let it recur within an object or a list',
      );
  }

  #checkDefaults(definitions: Definitions): void {
    const fitting = new Fitting(definitions, this.rules.work);
    for (const [schema, at] of this.#defaults) {
      const problem = valueProblem(schema.default, 'default', LIMITS.inputBytes, (value) =>
        fitting.faults(schema, value, { key: 'default' }, 1),
      );
      if (problem) {
        const message = `the default of ${dotted(at)} does not fit its type (${problem}); change one of them`;
        this.#report([...at, 'default'], 'invalid_schema', message);
      }
    }
  }
}

function countValues(value: unknown): number {
  return typeof value === 'object' && value !== null
    ? Object.values(value).reduce<number>((sum, member) => sum + countValues(member), 1)
    : 1;
}
