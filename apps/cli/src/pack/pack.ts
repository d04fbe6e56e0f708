import { digestProject, packProject } from '@tokenward/archive';
import { writeFile } from 'node:fs/promises';
import { Exit, inert, printJson, style, tell } from '../terminal.js';
import { readPackage } from './read.js';

export interface PackOptions {
  out: string;
  pythonVersion?: string;
  platform?: string;
  json?: boolean;
}

export async function pack(dir: string, { out, pythonVersion, platform, json }: PackOptions): Promise<void> {
  if (!pythonVersion !== !platform) throw new Exit(2, 'Give --python-version and --platform together.');
  const target = pythonVersion && platform ? { version: pythonVersion, platform } : undefined;
  const files = await readPackage(dir, { json, target: async () => target });
  const archive = await packProject(files);
  await writeFile(out, archive);

  const digest = digestProject(files);
  if (json) return printJson({ file: out, digest, files: files.size, bytes: archive.length });
  const size = `${files.size} files, ${Math.ceil(archive.length / 1024)} KiB`;
  tell(`${style.green('✓')} Packed ${inert(out)} (${size}) ${style.dim(digest.slice(0, 12))}`);
}
