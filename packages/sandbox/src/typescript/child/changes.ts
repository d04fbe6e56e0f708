// The bytes in which a memory differs from the one that it began as.

/** Compared natively. Only a page that differs is looked at word by word. */
const PAGE_BYTES = 4096;
/** Two changes that are no further apart than this many words make one run. */
const GAP_WORDS = 16;
const WORD_BYTES = 4;
const ZEROS = new Uint8Array(PAGE_BYTES);

export interface Changes {
  /** Each run's start and end, in words. */
  runs: Uint32Array;
  words: Uint32Array;
}

const wordsOf = ({ buffer, byteOffset, length }: Uint8Array) =>
  new Uint32Array(buffer, byteOffset, length / WORD_BYTES);

/** Past its end, `before` counts as zeros, which is what a memory grows by. */
export function changesOf(memory: Buffer, before: Uint8Array): Changes {
  const [now, then] = [wordsOf(memory), wordsOf(before)];
  const runs: number[] = [];
  let [total, end] = [0, -Infinity];
  for (let page = 0; page < memory.length; page += PAGE_BYTES) {
    const isNew = page >= before.length;
    const from = isNew ? 0 : page;
    if (memory.compare(isNew ? ZEROS : before, from, from + PAGE_BYTES, page, page + PAGE_BYTES) === 0)
      continue;
    for (let at = page / WORD_BYTES, last = at + PAGE_BYTES / WORD_BYTES; at < last; at++) {
      if (now[at] === (isNew ? 0 : then[at])) continue;
      if (at - end > GAP_WORDS) runs.push((end = at), at);
      total += at + 1 - end;
      runs[runs.length - 1] = end = at + 1;
    }
  }
  const words = new Uint32Array(total);
  for (let run = 0, to = 0; run < runs.length; run += 2)
    for (let at = runs[run] as number; at < (runs[run + 1] as number); at++) words[to++] = now[at] as number;
  return { runs: Uint32Array.from(runs), words };
}

export function applyChanges(memory: Uint8Array, { runs, words }: Changes): void {
  const now = wordsOf(memory);
  for (let run = 0, from = 0; run < runs.length; run += 2)
    for (let at = runs[run] as number; at < (runs[run + 1] as number); at++)
      now[at] = words[from++] as number;
}

/** The memory must not have grown. */
export function undoChanges(memory: Uint8Array, { runs }: Changes, before: Uint8Array): void {
  const [now, then] = [wordsOf(memory), wordsOf(before)];
  for (let run = 0; run < runs.length; run += 2)
    for (let at = runs[run] as number; at < (runs[run + 1] as number); at++) now[at] = then[at] as number;
}
