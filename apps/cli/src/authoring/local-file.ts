import { randomBytes } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { type ActionContract, LIMITS } from '@tokenward/contracts';
import { Exit } from '../terminal.js';

export interface LocalFile {
  id: string;
  name: string;
  bytes: Buffer;
}

/** Reads `--file`, for the Action's one file parameter. */
export async function readLocalFile(
  path: string,
  action: Pick<ActionContract, 'id' | 'input_files'>,
): Promise<LocalFile & { parameter: string }> {
  const [parameter] = action.input_files;
  if (parameter === undefined) throw new Exit(2, `${action.id} takes no file.`);
  if ((await stat(path)).size > LIMITS.fileBytes)
    throw new Exit(1, `${path} is over the limit of ${LIMITS.fileBytes >> 20} MiB.`);
  return {
    parameter,
    id: randomBytes(16).toString('hex'),
    name: basename(path),
    bytes: await readFile(path),
  };
}
