/** WebAssembly's, by which a memory grows. */
export const PAGE_BYTES = 64 * 1024;
/** Compared natively. Only a part that differs is looked at block by block. */
const PART_BYTES = 4096;
const BLOCK_WORDS = 4;
const WORD_BYTES = 4;
const ZEROS = Buffer.alloc(PAGE_BYTES);

/** The blocks in which a memory differs from its baseline. */
export interface Changes {
  /** Where each begins, in words. */
  blocks: Int32Array;
  words: Int32Array;
}

const wordsOf = ({ buffer, byteOffset, length }: Uint8Array) =>
  new Int32Array(buffer, byteOffset, length / WORD_BYTES);

/** A memory as it was at one time. Past its end it counts as zeros, which is what a memory grows by. */
export class Baseline {
  readonly bytes: number;
  /** Half of them are empty, and share one buffer, which then stays in the processor's cache. */
  readonly #pages: Buffer[] = [];
  readonly #words: Int32Array[];

  constructor(memory: Uint8Array) {
    this.bytes = memory.length;
    for (let at = 0; at < memory.length; at += PAGE_BYTES) {
      const page = memory.subarray(at, at + PAGE_BYTES);
      this.#pages.push(ZEROS.equals(page) ? ZEROS : Buffer.from(page));
    }
    this.#words = this.#pages.map(wordsOf);
  }

  /** Of a memory that has not grown. `changes`, if given, must be all that it has. */
  restore(memory: Uint8Array, changes?: Changes): void {
    if (!changes) return this.#pages.forEach((page, number) => memory.set(page, number * PAGE_BYTES));
    const [now, pageWords] = [wordsOf(memory), PAGE_BYTES / WORD_BYTES];
    for (const at of changes.blocks)
      copyBlock(this.#words[Math.floor(at / pageWords)] as Int32Array, at % pageWords, now, at);
  }

  changesOf(memory: Uint8Array): Changes {
    const now = wordsOf(memory);
    const blocks: number[] = [];
    for (let start = 0; start < memory.length; start += PAGE_BYTES) {
      const page = this.#pages[start / PAGE_BYTES] ?? ZEROS;
      if (page.compare(memory, start, start + PAGE_BYTES) === 0) continue;
      const then = wordsOf(page);
      for (let from = 0; from < PAGE_BYTES; from += PART_BYTES) {
        const at = start + from;
        if (page.compare(memory, at, at + PART_BYTES, from, from + PART_BYTES) !== 0)
          findBlocks(then, from / WORD_BYTES, now, at / WORD_BYTES, blocks);
      }
    }
    const words = new Int32Array(blocks.length * BLOCK_WORDS);
    blocks.forEach((at, number) => copyBlock(now, at, words, number * BLOCK_WORDS));
    return { blocks: Int32Array.from(blocks), words };
  }
}

export function applyChanges(memory: Uint8Array, { blocks, words }: Changes): void {
  const now = wordsOf(memory);
  blocks.forEach((at, number) => copyBlock(words, number * BLOCK_WORDS, now, at));
}

/** In one part. A loop over a block's words would take half as long again. */
function findBlocks(then: Int32Array, from: number, now: Int32Array, at: number, blocks: number[]): void {
  for (const end = at + PART_BYTES / WORD_BYTES; at < end; at += BLOCK_WORDS, from += BLOCK_WORDS) {
    const isSame =
      then[from] === now[at] &&
      then[from + 1] === now[at + 1] &&
      then[from + 2] === now[at + 2] &&
      then[from + 3] === now[at + 3];
    if (!isSame) blocks.push(at);
  }
}

function copyBlock(source: Int32Array, from: number, target: Int32Array, to: number): void {
  for (let word = 0; word < BLOCK_WORDS; word++) target[to + word] = source[from + word] as number;
}
