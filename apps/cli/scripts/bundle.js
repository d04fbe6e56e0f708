// Replaces the built `check` and `up` commands with bundles. Node would spend more time on finding their thousands of
// modules than on all the rest of a start, and would keep each one's comments and unused code in memory.
import { rmSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
// Not esbuild, which renames classes unless it slows every function down. OpenAPI and errors show those names.
import { build } from 'rolldown';
import { ROOT, workspaces } from '../../../scripts/workspaces.js';

const CLI = join(ROOT, 'apps/cli');
const WORKSPACES = workspaces();
const EXTERNAL = [
  // These find files of their own.
  /^(@electric-sql\/pglite|@prisma\/client|esbuild|quickjs-wasi|typescript)(\/|$)/,
  // No start of an embedded installation loads these.
  /^(@simplewebauthn\/server|bullmq|file-type|ioredis|nodemailer|oidc-provider|raw-body)(\/|$)/,
  // Parts that Nest and the libraries look for, and can do without.
  /^(@nestjs\/(microservices|websockets|platform-express)|@fastify\/(view|multipart|cookie)|class-(validator|transformer)|pg-native)(\/|$)/,
];

/** Modules find the files beside them through `import.meta.url`, which must stay that of the module's own build. */
function urlOf(path) {
  const { name, folder } = WORKSPACES.find(({ folder }) => path.startsWith(join(ROOT, folder, sep)));
  const [, ...steps] = relative(join(ROOT, folder), path).split(sep);
  const entry =
    name === '@tokenward/cli' ? "new URL('..', import.meta.url)" : `import.meta.resolve('${name}')`;
  return `new URL(${JSON.stringify(steps.join('/'))}, ${entry}).href`;
}

const moduleUrls = {
  name: 'module-urls',
  transform: {
    filter: { code: 'import.meta.url', id: { exclude: [/[\\/]node_modules[\\/]/, /^\0/] } },
    handler: (code, path) => ({ code: code.replaceAll('import.meta.url', () => urlOf(path)), map: null }),
  },
};

/** `charset` leaves the licences' comments as they are. */
const asciiLicences = {
  name: 'ascii-licences',
  renderChunk: (code) => ({
    code: code.replace(/^\s*\/[*/]!.*/gm, (line) => line.normalize('NFD').replace(/\P{ASCII}/gu, '')),
    map: null,
  }),
};

rmSync(join(CLI, 'dist/chunks'), { recursive: true, force: true });
for (const command of ['authoring/check', 'up/up'])
  await build({
    input: { [command]: join(CLI, `src/${command}.ts`) },
    cwd: join(CLI, 'src'),
    platform: 'node',
    // `main.js` must know the `Exit` that is thrown.
    external: ['../terminal.js', ...EXTERNAL],
    makeAbsoluteExternalsRelative: false,
    checks: { ineffectiveDynamicImport: false },
    resolve: { mainFields: ['module', 'main'] },
    plugins: [moduleUrls, asciiLicences],
    output: {
      dir: join(CLI, 'dist'),
      chunkFileNames: 'chunks/[name]-[hash].js',
      keepNames: true,
      // One other character makes V8 keep two bytes for each in the file.
      charset: 'ascii',
      comments: { legal: true, annotation: false, jsdoc: false },
    },
  });
