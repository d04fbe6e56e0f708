import { compilePattern } from './pattern.js';

/** Steps for one value: a character against one instruction of a pattern is a step. */
const MAX_STEPS = 2 ** 26;

export class WorkExceeded extends Error {}

/** Bounds what checking one value against somebody else's schema may cost. */
export class Work {
  #steps = 0;

  begin(): void {
    this.#steps = 0;
  }

  readonly charge = (steps: number): true => {
    this.#steps += steps;
    if (this.#steps > MAX_STEPS) throw new WorkExceeded();
    return true;
  };

  /** Ajv's engine for patterns. */
  readonly regExp = Object.assign(
    (pattern: string) => {
      const program = compilePattern(pattern);
      const test = (text: string): boolean =>
        this.charge(text.length * program.programSize()) && program.test(text);
      // Ajv tells patterns apart by their string form.
      return { test, toString: () => pattern };
    },
    { code: 're2js' },
  );
}
