import { addAbortSignal } from 'node:stream';
import { text } from 'node:stream/consumers';
import { Exit } from './terminal.js';

const PATIENCE_S = 10;

/** All of stdin. Only a person, who may be unlocking a password manager and can press Ctrl-C, is waited for without end. */
export async function readStdin(wanted: string): Promise<string> {
  if (process.stderr.isTTY) return text(process.stdin);
  const late = AbortSignal.timeout(PATIENCE_S * 1000);
  return text(addAbortSignal(late, process.stdin)).catch((error: unknown) => {
    if (!late.aborted) throw error;
    throw new Exit(
      2,
      `stdin did not end within ${PATIENCE_S} seconds. Pipe ${wanted} into it, and close it.`,
    );
  });
}
