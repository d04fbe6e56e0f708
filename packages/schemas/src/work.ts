import { LRUCache } from 'lru-cache';
import { compilePattern, MAX_CONTRACT_PROGRAM_SIZE } from './pattern.js';

/** Steps for one value: a character against one instruction of a pattern is a step. */
const MAX_STEPS = 2 ** 26;

const programs = new LRUCache<string, ReturnType<typeof compilePattern>>({
  maxSize: 2 * MAX_CONTRACT_PROGRAM_SIZE,
  sizeCalculation: (program) => program.programSize(),
  memoMethod: compilePattern,
});

export class WorkExceeded extends Error {}

/** Bounds what checking one value against somebody else's schema may cost. */
export class Work {
  #steps = 0;

  begin(): void {
    this.#steps = 0;
  }

  charge(steps: number): void {
    this.#steps += steps;
    if (this.#steps > MAX_STEPS) throw new WorkExceeded();
  }

  matches(pattern: string, text: string): boolean {
    const program = programs.memo(pattern);
    this.charge((text.length + 1) * program.programSize());
    return program.test(text);
  }
}
