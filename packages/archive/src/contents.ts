import { createHash } from 'node:crypto';
import type { ProjectFiles } from '@tokenward/contracts';

export function inPathOrder(files: ProjectFiles): [path: string, bytes: Uint8Array][] {
  return [...files].sort(([a], [b]) => (a < b ? -1 : 1));
}

/** The SHA-256 hex of the paths and contents. */
export function digestProject(files: ProjectFiles): string {
  const hash = createHash('sha256');
  for (const [path, bytes] of inPathOrder(files)) {
    // The lengths keep bytes from passing between a path, its contents and the next path.
    hash.update(`${Buffer.byteLength(path)}:${path}${bytes.length}:`).update(bytes);
  }
  return hash.digest('hex');
}

/** UTF-8, without its byte order mark. */
export function textOf(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes);
}
