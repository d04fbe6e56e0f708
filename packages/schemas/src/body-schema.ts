import type { Json } from '@tokenward/contracts';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { isTable } from './shape.js';
import { jsonProblem } from './json.js';
import { withLinearUniqueItems } from './keywords.js';
import type { Parsed } from './parser.js';
import { patternChecker } from './pattern.js';
import { foldName } from './plain-json.js';
import { visible } from './text.js';
import { Work, WorkExceeded } from './work.js';

const BOUNDS = { depth: 32, bytes: 64 * 1024, number: Number.MAX_SAFE_INTEGER };
/** A reference can make a small schema take for ever, and `$async` makes every body pass. */
const REFUSED_KEYWORDS = ['$ref', '$dynamicRef', '$recursiveRef', '$async'];

/** Whether a body fits, or `undefined` where that cannot be told. */
export type BodyTest = (body: Json) => boolean | undefined;

/** Compiles a rule's JSON Schema. A keyword that is misspelt would allow everything, so it is refused. */
export function compileBodySchema({ $schema, ...schema }: Record<string, unknown>): Parsed<BodyTest> {
  const problem = jsonProblem(schema, 'body', BOUNDS);
  if (problem) return { ok: false, problem };
  const [work, checkPattern] = [new Work(), patternChecker()];
  const ajv = new Ajv2020({
    strict: false,
    strictSchema: true,
    ownProperties: true,
    code: {
      regExp: Object.assign(
        (pattern: string) => {
          const refusal = checkPattern(pattern);
          if (refusal) throw new Error(`a pattern ${refusal}`);
          // Ajv tells patterns apart by their string form.
          return { test: (text: string) => work.matches(pattern, text), toString: () => pattern };
        },
        { code: 're2js' },
      ),
    },
  });
  try {
    const refused = [...namesIn(schema)].find((name) => REFUSED_KEYWORDS.includes(name));
    if (refused) throw new Error(`${refused} is not supported; write the schema out`);
    const validate = withLinearUniqueItems(ajv).compile(schema);
    const members = new Set(membersIn(schema));
    const folded = new Set([...members].map(foldName));
    const test: BodyTest = (body) => {
      try {
        work.begin();
        // The provider may take `Proxied` for the `proxied` that the schema speaks of.
        for (const name of namesIn(body)) {
          work.charge(members.size);
          if (!members.has(name) && folded.has(foldName(name))) return undefined;
        }
        return validate(body);
      } catch (error) {
        if (error instanceof WorkExceeded) return undefined;
        throw error;
      }
    };
    return { ok: true, value: test };
  } catch (error) {
    return {
      ok: false,
      problem: `body is not a usable JSON Schema: ${visible((error as Error).message, 200)}`,
    };
  }
}

/** Every member's name, at any depth. */
function* namesIn(value: unknown): Generator<string> {
  if (typeof value !== 'object' || value === null) return;
  if (isTable(value)) yield* Object.keys(value);
  for (const inner of Object.values(value)) yield* namesIn(inner);
}

/** The names that a schema gives to members. */
function* membersIn(schema: unknown): Generator<string> {
  if (typeof schema !== 'object' || schema === null) return;
  for (const [keyword, inner] of Object.entries(schema)) {
    if (keyword === 'const' || keyword === 'enum') yield* namesIn(inner);
    if (keyword === 'required' && Array.isArray(inner)) yield* inner.map(String);
    if (/^(properties|dependen\w+)$/.test(keyword) && isTable(inner)) yield* Object.keys(inner);
    yield* membersIn(inner);
  }
}
