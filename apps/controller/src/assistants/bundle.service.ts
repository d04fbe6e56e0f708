import { readdir } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { Injectable } from '@nestjs/common';
import { packProject, readProject, textOf } from '@tokenward/archive';
import type { Checked, ProjectFiles } from '@tokenward/contracts';
import { type Language, readManifest } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import { Settings } from '../platform/settings.js';
import type { Bundled } from './assistants.schema.js';

const ROOT = new URL('.', import.meta.resolve('@tokenward/assistants/package.json'));

/** The Assistants that come with Tokenward. */
@Injectable()
export class Bundle {
  constructor(private readonly settings: Settings) {}

  async list(language: Language): Promise<Bundled[]> {
    return (await Promise.all((await names()).map(filesOf))).map((files) => {
      const { id, version, name, summary } = sound(readManifest(files, this.settings.catalog)).shimpz;
      const locale = files.get(`locales/${language}.json`);
      return { id, version, name, summary: (locale && JSON.parse(textOf(locale))[summary]) ?? summary };
    });
  }

  /** As an upload: it gets no more trust than any other. */
  async archive(name: string): Promise<Buffer> {
    const known = await names();
    if (known.includes(name)) return packProject(await filesOf(name));
    throw new Problem('not_found', `No Assistant ${name} is bundled. These are: ${known.join(', ')}.`);
  }
}

async function names(): Promise<string[]> {
  const folders = (await readdir(ROOT, { withFileTypes: true })).filter((entry) => entry.isDirectory());
  return folders.flatMap(({ name }) => (/^[a-z][a-z0-9-]*$/.test(name) ? [name] : [])).sort();
}

function sound<T>(checked: Checked<T>): T {
  if (!checked.ok) throw new Error(`A bundled Assistant is damaged: ${checked.diagnostics[0]?.message}`);
  return checked.value;
}

const filesOf = async (name: string): Promise<ProjectFiles> =>
  sound(await readProject(fileURLToPath(new URL(name, ROOT))));
