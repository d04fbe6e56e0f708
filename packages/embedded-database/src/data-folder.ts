import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readdir, readFile, readlink, rename, rm, symlink } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { randomUUID } from 'node:crypto';
import { PGlite } from '@electric-sql/pglite';
import { unpackTemplate } from './template.js';

/** The data folder cannot be opened. The message is one line, meant for the person who started the program. */
export class DataFolderError extends Error {
  override name = 'DataFolderError';
}

const POSTGRES_MAJOR = '19';
const CLAIM_PREFIX = 'owner-';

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

export async function openEngine(folder: string): Promise<PGlite> {
  const cluster = join(folder, 'postgres');
  if (!existsSync(cluster)) await createCluster(cluster);

  const major = (await readFile(join(cluster, 'PG_VERSION'), 'utf8')).trim();
  if (major !== POSTGRES_MAJOR) {
    throw new DataFolderError(
      `The data folder ${folder} was made by PostgreSQL ${major}, and this release embeds PostgreSQL ${POSTGRES_MAJOR}.`,
    );
  }

  return PGlite.create(cluster);
}

/** Built aside and then renamed, so a first start that is killed halfway leaves no half-made cluster. */
async function createCluster(cluster: string): Promise<void> {
  const draft = `${cluster}.draft`;
  await rm(draft, { recursive: true, force: true });
  unpackTemplate(draft);
  await rename(draft, cluster);
}
