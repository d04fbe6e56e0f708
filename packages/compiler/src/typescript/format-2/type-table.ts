import { CONTRACT_LIMITS, LIMITS } from '@tokenward/contracts';
import type { TypeNode } from '../../report.js';

/** For one input or result, and for all. Generic types can double at every level, or never end. */
const MAX_NEW_TYPES = CONTRACT_LIMITS[2].schemaValues / 2;
const MAX_TYPES = 12 * MAX_NEW_TYPES;
const MAX_DEPTH = 4 * LIMITS.schemaDepth;

const VAST: TypeNode = { kind: 'unsupported', form: 'vast', detail: '' };

/** The report's types. Each is read once and breadth first, so one may contain itself and none can overflow the stack. */
export class TypeTable {
  readonly nodes: TypeNode[] = [];
  readonly #indexes = new Map<string, number>();
  #waiting: { index: number; depth: number; read: () => TypeNode }[] = [];
  #depth = 0;

  /** The index of the type with this key. If it is new, the next `fill` reads it. */
  add(key: string, read: () => TypeNode): number {
    let index = this.#indexes.get(key);
    if (index === undefined) {
      index = this.nodes.push(VAST) - 1;
      this.#indexes.set(key, index);
      this.#waiting.push({ index, depth: this.#depth + 1, read });
    }
    return index;
  }

  /** Reads what was added, and what that contains. What lies past a limit is left as too vast. */
  fill(): void {
    const most = Math.min(this.nodes.length + MAX_NEW_TYPES, MAX_TYPES);
    for (const { index, depth, read } of this.#waiting) {
      this.#depth = depth;
      if (depth <= MAX_DEPTH && this.nodes.length <= most) this.nodes[index] = read();
    }
    this.#waiting = [];
    this.#depth = 0;
  }
}
