import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, readdir, readlink, rm, symlink } from 'node:fs/promises';
import { connect } from 'node:net';
import { dirname, join } from 'node:path';
import { sync } from './disk.js';
import { DataFolderError } from './errors.js';

const CLAIM_PREFIX = 'owner-';

export async function createDataFolder(folder: string): Promise<void> {
  const firstCreated = await mkdir(folder, { recursive: true, mode: 0o700 });
  if (!firstCreated) return;
  // A new folder survives a power cut only once the folder that lists it is synced.
  for (let path = folder; path.length >= firstCreated.length; path = dirname(path)) sync(dirname(path));
}

/**
 * A claim is a link to its owner's socket, and counts while that socket accepts connections. The kernel
 * keeps this true for a suspended owner and ends it for a killed one, which no timestamp or process id does.
 * Each process files its claim before reading the others, so two can never both win.
 */
export async function lockDataFolder(folder: string, socketPath: string): Promise<() => Promise<void>> {
  const own = join(folder, CLAIM_PREFIX + randomUUID());
  await symlink(socketPath, own);
  const unlock = () => rm(own, { force: true });

  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const claim = join(folder, entry.name);
    if (claim === own || !entry.isSymbolicLink() || !entry.name.startsWith(CLAIM_PREFIX)) continue;
    if (await isHeld(claim)) {
      await unlock();
      throw new DataFolderError(`The data folder ${folder} is in use by another process.`);
    }
    await rm(claim, { force: true });
  }
  return unlock;
}

async function isHeld(claim: string): Promise<boolean> {
  try {
    const probe = connect({ path: await readlink(claim) });
    await once(probe, 'connect');
    probe.destroy();
    return true;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return code !== 'ENOENT' && code !== 'ECONNREFUSED';
  }
}
