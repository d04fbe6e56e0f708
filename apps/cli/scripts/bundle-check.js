// Replaces the built `check` command with one file that holds all it imports. Node would spend more time on finding
// those 600 modules than the command does on a small project.
import { readFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { ROOT, workspaces } from '../../../scripts/workspaces.js';

const CLI = join(ROOT, 'apps/cli');

/** Modules find the files beside them through `import.meta.url`, which must stay that of the module's own build. */
function urlOf(path) {
  const { name, folder } = workspaces().find(({ folder }) => path.startsWith(join(ROOT, folder, '/')));
  const [, ...steps] = pathToFileURL(join('/', relative(join(ROOT, folder), path)))
    .pathname.slice(1)
    .split('/');
  const entry =
    name === '@tokenward/cli' ? "new URL('..', import.meta.url)" : `import.meta.resolve('${name}')`;
  return `new URL(${JSON.stringify(steps.join('/'))}, ${entry}).href`;
}

await build({
  entryPoints: [join(CLI, 'src/authoring/check.ts')],
  outfile: join(CLI, 'dist/authoring/check.js'),
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  mainFields: ['module', 'main'],
  // `main.js` must know the `Exit` that is thrown. The others find files of their own.
  external: ['../terminal.js', 'esbuild', 'quickjs-wasi'],
  banner: { js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url);" },
  logLevel: 'warning',
  plugins: [
    {
      name: 'module-urls',
      setup(bundler) {
        bundler.onLoad({ filter: /\.[jt]s$/ }, async ({ path }) => {
          if (relative(ROOT, path).includes('node_modules')) return undefined;
          const text = await readFile(path, 'utf8');
          return { contents: text.replaceAll('import.meta.url', () => urlOf(path)), loader: 'default' };
        });
      },
    },
  ],
});
