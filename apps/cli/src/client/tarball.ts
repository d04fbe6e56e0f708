import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { packProject } from '@tokenward/archive';

/** Writes `@tokenward/client` as a package that npm installs, since it is on no registry, and prints its path. */
export async function packClient({ out }: { out: string }): Promise<void> {
  const manifestPath = createRequire(import.meta.url).resolve('@tokenward/client/package.json');
  const root = dirname(manifestPath);
  const { version } = JSON.parse(await readFile(manifestPath, 'utf8')) as { version: string };
  const files = new Map<string, Uint8Array>();
  for (const path of ['package.json', ...(await readdir(join(root, 'dist'))).map((name) => `dist/${name}`)])
    files.set(`package/${path}`, await readFile(join(root, path)));

  const tarball = resolve(out, `tokenward-client-${version}.tgz`);
  await mkdir(out, { recursive: true });
  await writeFile(tarball, await packProject(files));
  console.log(tarball);
}
