const NOTHING = Buffer.alloc(0);
const LINE_BREAK = Buffer.from('\n');

/** A set of bytes, as a table with 1 for each member. */
export type Alphabet = Uint8Array;

export function alphabetOf(character: RegExp): Alphabet {
  return Uint8Array.from({ length: 256 }, (_, byte) => Number(character.test(String.fromCharCode(byte))));
}

/**
 * The stretches of at least `shortest` bytes that use only the alphabet, one to a line. Each possible one is read
 * from its end, so most of an ordinary text is skipped unread.
 */
export function longRuns(data: Buffer, alphabet: Alphabet, shortest: number): Buffer {
  const runs: Buffer[] = [];
  let start = 0;
  while (start + shortest <= data.length) {
    let at = start + shortest - 1;
    while (at >= start && alphabet[data[at] ?? 0]) at--;
    if (at < start) {
      at = start + shortest;
      while (at < data.length && alphabet[data[at] ?? 0]) at++;
      runs.push(data.subarray(start, at), LINE_BREAK);
    }
    start = at + 1;
  }
  return runs.length > 0 ? Buffer.concat(runs) : NOTHING;
}
