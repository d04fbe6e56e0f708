import { LIMITS } from '@tokenward/contracts';

/** Deeper than any value that a schema admits, and shallow enough for recursive code. */
const MAX_DEPTH = 2 * LIMITS.schemaDepth;

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*|[[\]{}]/g;
const INTEGER = /^-?\d+$/;
const SURROGATE_ESCAPE = /\\ud/i;

/** What in this valid JSON would not survive being parsed and written again, if anything. */
export function inexactPart(json: string): string | undefined {
  let depth = 0;
  for (const [token] of json.matchAll(TOKEN)) {
    if (token === '[' || token === '{') {
      if (++depth > MAX_DEPTH) return `more than ${MAX_DEPTH} levels of nesting`;
    } else if (token === ']' || token === '}') {
      depth--;
    } else if (token.startsWith('"')) {
      if (SURROGATE_ESCAPE.test(token) && !(JSON.parse(token) as string).isWellFormed())
        return 'a lone surrogate';
    } else if (INTEGER.test(token)) {
      if (!Number.isSafeInteger(Number(token))) return 'an integer beyond ±(2^53 - 1)';
    } else if (!Number.isFinite(Number(token))) {
      return 'a number that is not finite';
    }
  }
  return undefined;
}
