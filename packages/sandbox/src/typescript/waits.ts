export const BRIEF_MS = 20;
const WEIGHT = 1 / 8;

/**
 * How long a program's attempts have lately kept this process idle for a reply. Parking one costs as much as running it, so for a
 * provider that is near it is better to let it keep its process.
 */
export class Waits {
  #averageMs = 0;

  get areBrief(): boolean {
    return this.#averageMs < BRIEF_MS;
  }

  note(ms: number): void {
    // One long wait among brief ones changes little.
    this.#averageMs += WEIGHT * (Math.min(ms, 2 * BRIEF_MS) - this.#averageMs);
  }
}
