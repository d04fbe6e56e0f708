import { LIMITS, type ObjectSchema } from '@tokenward/contracts';
import Type from 'typebox';
import { closed } from './parser.js';
import type { PatternChecker } from './pattern.js';
import { dotted, type Path, type Report } from './report.js';
import { checkShape, isTable } from './shape.js';
import { quote } from './text.js';

const Count = Type.Optional(Type.Integer({ minimum: 0, maximum: Number.MAX_SAFE_INTEGER }));
const Bound = Type.Optional(
  Type.Number({ minimum: Number.MIN_SAFE_INTEGER, maximum: Number.MAX_SAFE_INTEGER }),
);
const common = { type: Type.String(), description: Type.Optional(Type.String()) };

const StringNode = closed({
  ...common,
  enum: Type.Optional(Type.Array(Type.String({ minLength: 1 }), { minItems: 1, uniqueItems: true })),
  minLength: Count,
  maxLength: Count,
  pattern: Type.Optional(Type.String()),
});
const NumberNode = closed({ ...common, minimum: Bound, maximum: Bound });
const BooleanNode = closed(common);
const ArrayNode = closed({
  ...common,
  items: Type.Unknown(),
  minItems: Count,
  maxItems: Count,
  uniqueItems: Type.Optional(Type.Boolean()),
});
const ObjectNode = closed({
  ...common,
  properties: Type.Object({}),
  required: Type.Array(Type.String(), { uniqueItems: true }),
  additionalProperties: Type.Unsafe<false>({ const: false }),
});

/** Whether an untrusted value is a closed object schema of the subset that an Action's types can produce. */
export function checkSchema(
  schema: unknown,
  root: Path,
  checkPattern: PatternChecker,
  reportFault: Report,
): schema is ObjectSchema {
  let isValid = true;
  const report: Report = (...fault) => {
    isValid = false;
    reportFault(...fault);
  };

  const checkOrder = <K extends string>(
    node: Partial<Record<K, number>>,
    low: K,
    high: K,
    at: Path,
  ): void => {
    if ((node[low] ?? -Infinity) > (node[high] ?? Infinity)) {
      report(at, 'invalid_schema', `no value fits ${dotted(at)}; keep \`${low}\` at or below \`${high}\``);
    }
  };

  const visit = (node: unknown, at: Path, level: number): void => {
    if (level > LIMITS.schemaDepth) {
      return report(
        at,
        'schema_too_large',
        `${dotted(root)} nests over ${LIMITS.schemaDepth} levels deep; flatten the type`,
      );
    }
    switch (isTable(node) ? node.type : undefined) {
      case 'string': {
        if (!checkShape(StringNode, node, at, report)) return;
        const problem = node.pattern === undefined ? undefined : checkPattern(node.pattern);
        if (problem) report([...at, 'pattern'], 'invalid_pattern', `the pattern of ${dotted(at)} ${problem}`);
        return checkOrder(node, 'minLength', 'maxLength', at);
      }
      case 'integer':
      case 'number':
        if (checkShape(NumberNode, node, at, report)) checkOrder(node, 'minimum', 'maximum', at);
        return;
      case 'boolean':
        checkShape(BooleanNode, node, at, report);
        return;
      case 'array':
        if (!checkShape(ArrayNode, node, at, report)) return;
        checkOrder(node, 'minItems', 'maxItems', at);
        return visit(node.items, [...at, 'items'], level + 1);
      case 'object':
        if (!checkShape(ObjectNode, node, at, report)) return;
        for (const name of node.required.filter((name) => !Object.hasOwn(node.properties, name))) {
          report(
            at,
            'invalid_schema',
            `${dotted(at)} requires ${quote(name)} but gives it no type; add it to \`properties\``,
          );
        }
        for (const [name, member] of Object.entries(node.properties))
          visit(member, [...at, 'properties', name], level + 1);
        return;
      default:
        report(
          at,
          'invalid_schema',
          `${dotted(at)} needs one \`type\`: string, integer, number, boolean, array or object`,
        );
    }
  };

  if (!isTable(schema) || schema.type !== 'object') {
    report(root, 'invalid_schema', `${dotted(root)} must be an object; use a TypedDict or an object type`);
  } else if (countValues(schema) > LIMITS.schemaValues) {
    report(
      root,
      'schema_too_large',
      `${dotted(root)} holds over ${LIMITS.schemaValues} values; use fewer fields or choices`,
    );
  } else {
    visit(schema, root, 1);
  }
  return isValid;
}

function countValues(value: unknown): number {
  return typeof value === 'object' && value !== null
    ? Object.values(value).reduce<number>((sum, member) => sum + countValues(member), 1)
    : 1;
}
