import type { Diagnostic, Format } from '@tokenward/contracts';
import { MAX_DIAGNOSTICS } from '@tokenward/schemas';

/** The code of a fault that follows from another. It is shown only if that other is not. */
export const EXPLAINED = 'unreadable_type';

const MAX_MESSAGE_LENGTH = 1000;
const SCHEMA_PATH = /`(?:input|output)_schema[^`]*`/g;
/** In format 2 the checker has no word of its own on these, so a type error beside one is another fault. */
const OURS_ALONE =
  /^(unsupported_type|type_|default_|result_|input_|misplaced_|missing_global|invalid_(annotation|pattern|schema))/;

/** In reading order, each fault once, and safe for a terminal, since messages quote the Assistant's own words. */
export function tidy(diagnostics: Diagnostic[], format: Format): Diagnostic[] {
  const distinct = new Map<string, Diagnostic>();
  // Where a rule of ours is broken, the type checker's word on the same line would say it again, less well.
  const explained = new Set(
    diagnostics
      .filter(({ code }) => code !== 'type_error' && !(format === 2 && OURS_ALONE.test(code)))
      .map(({ file, line }) => `${file}:${line}`),
  );
  for (const { file, line, code, message } of diagnostics) {
    if (code === 'type_error' && explained.has(`${file}:${line}`)) continue;
    if (distinct.size === MAX_DIAGNOSTICS) {
      distinct.set('', {
        file,
        line,
        code: 'too_many_diagnostics',
        message: 'more faults follow; mend these and check again',
      });
      break;
    }
    const shown = message.slice(0, MAX_MESSAGE_LENGTH).replace(/[\p{C}\p{Zl}\p{Zp}]+/gu, ' ');
    // A shared type is refused once for each schema that it is in.
    const key = JSON.stringify([file, line, code, shown.replace(SCHEMA_PATH, '')]);
    if (!distinct.has(key)) distinct.set(key, { file, line, code, message: shown });
  }
  return [...distinct.values()].sort(
    (a, b) => compare(a.file, b.file) || a.line - b.line || compare(a.code, b.code),
  );
}

function compare(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}
