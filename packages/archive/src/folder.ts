import { constants, type Stats } from 'node:fs';
import { lstat, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Checked, MANIFEST_FILE, type ProjectFiles } from '@tokenward/contracts';
import { type EntryKind, Intake, isIgnored, manifestMissing, refusal, ROOT } from './intake.js';

// A file swapped for a link or a pipe after it was listed is neither followed nor waited on.
const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

/** The files of the project in a folder. */
export async function readProject(dir: string): Promise<Checked<ProjectFiles>> {
  let names: string[];
  try {
    names = await readdir(dir);
  } catch (error) {
    return refusal(ROOT, 'unreadable', unreadable(error));
  }
  // Asked first, so that a command run in the wrong folder does not walk it.
  if (!names.includes(MANIFEST_FILE)) return manifestMissing();

  const intake = new Intake();
  await walk(dir, '', names, intake);
  return intake.finish();
}

async function walk(root: string, prefix: string, names: string[], intake: Intake): Promise<void> {
  for (const name of names.filter((name) => !isIgnored(name)).sort()) {
    if (intake.stopped) return;
    const location = join(root, prefix, name);
    try {
      const stats = await lstat(location);
      const path = intake.accept(prefix + name, kindOf(stats), stats.size);
      if (path === undefined) continue;
      if (stats.isDirectory()) await walk(root, `${path}/`, await readdir(location), intake);
      else intake.files.set(path, await readFile(location, { flag: READ_FLAGS }));
    } catch (error) {
      intake.refuse(prefix + name, 'unreadable', unreadable(error));
    }
  }
}

function kindOf(stats: Stats): EntryKind {
  if (stats.isFile()) return 'file';
  if (stats.isDirectory()) return 'folder';
  return stats.isSymbolicLink() ? 'link' : 'special';
}

function unreadable(error: unknown): string {
  return `cannot be read (${(error as Error).message}); check the path and its permissions`;
}
