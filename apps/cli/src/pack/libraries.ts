import { type LibraryFolder, withLibraries } from '@tokenward/archive';
import type { Checked, ProjectFiles, PythonTarget, SourceLanguage } from '@tokenward/contracts';
import envPaths from 'env-paths';
import { join } from 'node:path';
import { installPackages } from './npm.js';
import { installWheels, unneededBy } from './pip.js';

/** The project in `dir` with its dependencies. With no `target`, wheels are for this machine's Python. */
export async function addLibraries(
  files: ProjectFiles,
  dir: string,
  language: SourceLanguage,
  target?: PythonTarget,
): Promise<Checked<ProjectFiles>> {
  const cache = join(envPaths('tokenward', { suffix: '' }).cache, 'libraries');
  const folders = await (language === 'python' ? wheels : installPackages)(files, dir, cache, target);
  if (!folders.ok) return folders;
  return folders.value.length > 0 ? withLibraries(files, folders.value) : { ok: true, value: files };
}

async function wheels(...parameters: Parameters<typeof installWheels>): Promise<Checked<LibraryFolder[]>> {
  const site = await installWheels(...parameters);
  if (!site.ok) return site;
  const isLeftOut = unneededBy(parameters[0]);
  return { ok: true, value: site.value ? [{ dir: site.value, place: '', isLeftOut }] : [] };
}
