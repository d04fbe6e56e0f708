import { cp, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { basename, dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { SourceLanguage } from '@tokenward/contracts';
import { readManifest } from '@tokenward/schemas';
import { Exit, tell } from '../terminal.js';

const TEMPLATES = fileURLToPath(new URL('../../templates', import.meta.url));
/** Hidden, so that uploads leave it out. */
const SDK_FOLDER = '.sdk';
const NOT_COPIED = ['__pycache__', '_describe'];

const LANGUAGES = {
  typescript: {
    test: 'npm install && npm test',
    sdk: '@tokenward/sdk',
    parts: { dist: '.', 'globals.d.ts': 'globals.d.ts', 'globals-2.d.ts': 'globals-2.d.ts' },
  },
  python: { test: 'pytest', sdk: '@tokenward/sdk-python', parts: { 'src/shimpz': 'shimpz' } },
} satisfies Record<SourceLanguage, unknown>;

/** Makes the folder `name`, with an Assistant of that id in it. */
export async function newProject(
  name: string,
  { language, spec }: { language: SourceLanguage; spec: string },
): Promise<void> {
  const { test, sdk, parts } = LANGUAGES[language];
  const commands = ['tokenward check', `tokenward run greet --input '{"name":"world"}'`, test];
  // Escaped, so that the manifest's own rule judges whatever was typed.
  const values = {
    name: JSON.stringify(name).slice(1, -1),
    spec,
    lib: spec === '1' ? 'es2023' : 'es2025',
    commands: commands.join('\n'),
  };
  const files = new Map([...(await render('common', values)), ...(await render(language, values))]);
  requireValidName(files);
  await makeEmptyFolder(name);

  for (const [path, content] of files) {
    await mkdir(dirname(join(name, path)), { recursive: true });
    await writeFile(join(name, path), content, { flag: 'wx' });
  }
  const leftOut = spec === '1' ? ['globals-2.d.ts'] : [];
  const sdkRoot = dirname(createRequire(import.meta.url).resolve(`${sdk}/package.json`));
  for (const [from, to] of Object.entries(parts)) {
    const filter = (path: string): boolean => ![...NOT_COPIED, ...leftOut].includes(basename(path));
    await cp(join(sdkRoot, from), join(name, SDK_FOLDER, to), { recursive: true, filter });
  }
  tell(`Made the Assistant ${name}. Next:`, '', ...[`cd ${name}`, ...commands].map((line) => `  ${line}`));
}

async function render(
  template: string,
  values: { name: string; spec: string; lib: string; commands: string },
): Promise<Map<string, Buffer>> {
  const root = join(TEMPLATES, template);
  const files = new Map<string, Buffer>();
  for (const entry of await readdir(root, { recursive: true, withFileTypes: true })) {
    const source = join(entry.parentPath, entry.name);
    const path = relative(root, source);
    if (!entry.isFile() || /(^|[/\\])(\.|__pycache__)/.test(path)) continue;
    const text = await readFile(source, 'utf8');
    const filled = text.replace(
      /\{\{(name|spec|lib|commands)\}\}/g,
      (_, key: keyof typeof values) => values[key],
    );
    // npm leaves a .gitignore out of a package.
    files.set(path === '_gitignore' ? '.gitignore' : path, Buffer.from(filled));
  }
  return files;
}

function requireValidName(files: Map<string, Buffer>): void {
  const manifest = readManifest(files, new Map());
  if (!manifest.ok)
    throw new Exit(1, `The name becomes the Assistant's id, and ${manifest.diagnostics[0]?.message}.`);
}

async function makeEmptyFolder(name: string): Promise<void> {
  const taken = new Exit(1, `${name} already exists and is not an empty folder. Choose another name.`);
  await mkdir(name, { recursive: true }).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EEXIST' ? taken : error;
  });
  if ((await readdir(name)).length > 0) throw taken;
}
