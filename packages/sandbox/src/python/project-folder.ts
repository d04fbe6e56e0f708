import { isLibraryFile, type ProjectFiles } from '@tokenward/contracts';
import { randomUUID } from 'node:crypto';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';

/** Compiled code could differ from the source that was reviewed. Only a library's native modules have no source. */
const isKept = (path: string): boolean => !(isLibraryFile(path) ? /\.pyc$/ : /\.(pyc|so)$/).test(path);

/** Writes a project into a new folder under `parent`, with a name that no other Assistant can guess. */
export async function writeProject(parent: string, files: ProjectFiles): Promise<string> {
  const root = join(parent, randomUUID());
  await mkdir(root);
  try {
    await writeFiles(root, new Map([...files].filter(([path]) => isKept(path))));
  } catch (error) {
    await remove(root);
    throw error;
  }
  return root;
}

export async function writeFiles(root: string, files: ProjectFiles): Promise<void> {
  for (const [path, content] of files) {
    if (path.split('/').some((part) => ['', '.', '..'].includes(part))) {
      throw new RangeError(`${JSON.stringify(path)} is not a path inside the project.`);
    }
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), content);
  }
}

export function remove(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true });
}
