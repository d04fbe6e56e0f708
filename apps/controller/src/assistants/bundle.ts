import { readdir } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { packProject, readProject, textOf } from '@tokenward/archive';
import type { Catalog } from '@tokenward/catalog';
import type { Checked, ProjectFiles } from '@tokenward/contracts';
import { type Language, readManifest } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import type { Bundled } from './assistants.api.js';

const ROOT = new URL('.', import.meta.resolve('@tokenward/assistants/package.json'));

async function names(): Promise<string[]> {
  const entries = await readdir(ROOT, { withFileTypes: true });
  return entries
    .flatMap((entry) => (entry.isDirectory() && /^[a-z][a-z0-9-]*$/.test(entry.name) ? [entry.name] : []))
    .sort();
}

function sound<T>(checked: Checked<T>): T {
  if (!checked.ok) throw new Error(`A bundled Assistant is damaged: ${checked.diagnostics[0]?.message}`);
  return checked.value;
}

const filesOf = async (name: string): Promise<ProjectFiles> =>
  sound(await readProject(fileURLToPath(new URL(name, ROOT))));

export async function listBundled(catalog: Catalog, language: Language): Promise<Bundled[]> {
  const projects = await Promise.all((await names()).map(filesOf));
  return projects.map((files) => {
    const { id, version, name, summary } = sound(readManifest(files, catalog)).shimpz;
    const locale = files.get(`locales/${language}.json`);
    return { id, version, name, summary: (locale && JSON.parse(textOf(locale))[summary]) ?? summary };
  });
}

/** A bundled Assistant as an upload: it gets no more trust than any other. */
export async function bundledArchive(name: string): Promise<Buffer> {
  const known = await names();
  if (!known.includes(name))
    throw new Problem('not_found', `No Assistant ${name} is bundled. These are: ${known.join(', ')}.`);
  return packProject(await filesOf(name));
}
