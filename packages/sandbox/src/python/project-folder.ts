import { isLibraryFile, type ProjectFiles } from '@tokenward/contracts';
import { randomUUID } from 'node:crypto';
import { mkdir, rename, rm, utimes, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { isOurs } from '../is-ours.js';

const WRITERS = 8;
const YEAR_MS = 365 * 24 * 3_600_000;

/** Compiled code could differ from the source that was reviewed. Only a library's native modules have no source. */
const isKept = (path: string): boolean => !(isLibraryFile(path) ? /\.pyc$/ : /\.(pyc|so)$/).test(path);

/** It is written first and never read, so whatever clears away old files takes it no later than any other. */
const witnessOf = (root: string): string => join(root, `.${basename(root)}`);

export const isIntact = (root: string): boolean => isOurs(witnessOf(root));

/** Writes a project into a new folder under `parent`, with a name that no other Assistant can guess. */
export async function writeProject(parent: string, files: ProjectFiles): Promise<string> {
  const root = join(parent, randomUUID());
  await mkdir(root);
  try {
    await writeFrozen(witnessOf(root), new Uint8Array());
    await writeFiles(root, new Map([...files].filter(([path]) => isKept(path))));
  } catch (error) {
    await remove(root);
    throw error;
  }
  return root;
}

/** For a project that is in use: no attempt sees a part of a file. */
export function addFiles(root: string, files: ProjectFiles): Promise<void> {
  return writeFiles(root, files, async (path, content) => {
    const draft = join(dirname(path), randomUUID());
    await writeFrozen(draft, content);
    await rename(draft, path);
  });
}

async function writeFiles(
  root: string,
  files: ProjectFiles,
  write: (path: string, content: Uint8Array) => Promise<void> = writeFrozen,
): Promise<void> {
  for (const path of files.keys()) {
    if (path.split('/').some((part) => ['', '.', '..'].includes(part))) {
      throw new RangeError(`${JSON.stringify(path)} is not a path inside the project.`);
    }
  }
  const folders = new Set([...files.keys()].map(dirname));
  // A set's iteration reaches what is added on the way.
  for (const folder of folders) {
    folders.add(dirname(folder));
    await mkdir(join(root, folder), { recursive: true });
    await freezeAccessTime(join(root, folder));
  }
  const rest = files.entries();
  const writers = Array.from({ length: WRITERS }, async () => {
    for (const [path, content] of rest) await write(join(root, path), content);
  });
  // The caller may remove the folder, so all must have finished before one's failure is told.
  await Promise.allSettled(writers);
  await Promise.all(writers);
}

async function writeFrozen(path: string, content: Uint8Array): Promise<void> {
  await writeFile(path, content);
  await freezeAccessTime(path);
}

/** A later attempt could tell what an earlier one has read. Under `relatime`, no read moves a time that lies ahead. */
function freezeAccessTime(path: string): Promise<void> {
  return utimes(path, new Date(Date.now() + YEAR_MS), new Date());
}

export function remove(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true });
}
