import { lstatSync } from 'node:fs';

/** Whether something of ours is still in the temporary folder. Once it is cleared away, any user can take its name. */
export function isOurs(path: string): boolean {
  try {
    return lstatSync(path).uid === (process.geteuid?.() ?? 0);
  } catch {
    return false;
  }
}
