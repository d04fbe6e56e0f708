import type { Readable } from 'node:stream';

export const MAX_PRINTED_CHARACTERS = 64 * 1024;
const CUT = '\n[The rest of the output was dropped.]\n';

/** Passes on the start of what a guest prints, and drains the rest. Resolves when the stream has closed. */
export function forwardPrints(stream: Readable, onPrint: (text: string) => void): Promise<void> {
  let room = MAX_PRINTED_CHARACTERS;
  stream.setEncoding('utf8').on('data', (text: string) => {
    if (room < 0) return;
    const kept = text.length > room ? text.slice(0, room).toWellFormed() + CUT : text;
    room -= text.length;
    try {
      onPrint(kept);
    } catch {
      // A reader that fails must not take the process down from inside a stream's event.
      room = -1;
    }
  });
  return new Promise((resolve) => stream.once('close', resolve).resume());
}
