import { RE2JS } from 're2js';
import { visible } from './text.js';

// RE2 takes time in proportion to text length times program size, so both factors need a bound.
const MAX_PATTERN_LENGTH = 1024;
const MAX_PROGRAM_SIZE = 20_000;
export const MAX_CONTRACT_PROGRAM_SIZE = 200_000;

export function compilePattern(pattern: string): RE2JS {
  return RE2JS.compile(RE2JS.translateRegExp(pattern));
}

/** Says why a pattern is refused. */
export type PatternChecker = (pattern: string) => string | undefined;

/** One checker serves one contract, whose patterns share a budget. */
export function patternChecker(): PatternChecker {
  const problems = new Map<string, string | undefined>();
  let total = 0;

  const problemOf: PatternChecker = (pattern) => {
    if (pattern.length > MAX_PATTERN_LENGTH)
      return `is too long; keep it to ${MAX_PATTERN_LENGTH} characters`;
    total += compileCost(pattern);
    if (total <= MAX_CONTRACT_PROGRAM_SIZE) {
      try {
        const size = compilePattern(pattern).programSize();
        total += size;
        if (size <= MAX_PROGRAM_SIZE) return undefined;
      } catch (error) {
        return `is not valid RE2 (${visible((error as Error).message, 160)}); write it without lookarounds, backreferences or counts over 1000`;
      }
    }
    return 'makes the patterns too large to run; replace counted repeats such as {1,900} with `maxLength`, and use fewer Unicode classes';
  };

  return (pattern) => {
    if (!problems.has(pattern)) problems.set(pattern, problemOf(pattern));
    return problems.get(pattern);
  };
}

/** Program size misses the time spent copying Unicode tables and case-folding wide ranges, letter by letter. */
function compileCost(pattern: string): number {
  const classes = pattern.match(/\\p/gi)?.length ?? 0;
  const foldedRanges = /\(\?[a-zA-Z]*i/.test(pattern)
    ? (pattern.match(/-(\P{ASCII}|\\[xu])/gu)?.length ?? 0)
    : 0;
  return 50 * classes + 1000 * foldedRanges;
}
