// npm run dev: the three apps against the provider stand-in, restarted when their source changes, behind the
// console's development server.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { untilStopped } from '@tokenward/service';
import { startStandIn } from '@tokenward/stand-in';
import { watch } from 'chokidar';
import getPort from 'get-port';
import { createServer } from 'vite';
import { workspaces } from './workspaces.js';

const DATA = '.tokenward/dev';
const CONSOLE = 'apps/console';
const UNWATCHED = /^(\..*|node_modules|dist|generated|__pycache__|tests?|.*\.spec\.ts|.*~)$/;

const { values: options } = parseArgs({
  options: { host: { type: 'string', default: '127.0.0.1' }, port: { type: 'string', default: '7400' } },
});
const url = `http://localhost:${options.port}`;
const apiPort = await getPort({ host: '127.0.0.1' });
const api = `http://127.0.0.1:${apiPort}`;
const owner = { email: 'owner@example.com', password: keptPassword() };

const front = await createServer({
  root: CONSOLE,
  clearScreen: false,
  server: {
    host: options.host,
    port: Number(options.port),
    strictPort: true,
    // Vite would otherwise serve the whole repository, the keys in the data folder included.
    fs: { allow: ['.', '../../packages', '../../node_modules'] },
    proxy: { '^/(v1/|oauth/|\\.well-known/|mcp|healthz|readyz|openapi)': api },
  },
});
await front.listen();
// Vite's own handler would end this process before the apps have stopped.
process.removeAllListeners('SIGTERM');
const standIn = await startStandIn();
const stopped = untilStopped();

let apps = startApps();
let work = connectStandIn().catch((error) => console.error(error.message));
const changed = new Set();
for (const { folder, scripts } of workspaces().filter(({ folder }) => folder !== CONSOLE)) {
  const paths = folder === 'packages/database' ? [folder, 'prisma'] : folder;
  watch(paths, { ignoreInitial: true, ignored: (path) => UNWATCHED.test(basename(path)) }).on('all', () => {
    if (changed.has(folder)) return;
    changed.add(folder);
    work = work.then(() => reload(folder, Boolean(scripts?.build)));
  });
}

await stopped;
await work;
await apps.stop();
await Promise.all([front.close(), standIn.close()]);
process.exit(0);

function keptPassword() {
  const file = `${DATA}/password`;
  mkdirSync(DATA, { recursive: true, mode: 0o700 });
  if (!existsSync(file)) writeFileSync(file, randomBytes(12).toString('base64url'), { mode: 0o600 });
  return readFileSync(file, 'utf8');
}

function startApps() {
  const child = spawn(process.execPath, ['apps/cli/dist/main.js', 'up', '--data', DATA, '--port', apiPort], {
    stdio: 'inherit',
    env: {
      ...process.env,
      ...standIn.env,
      TOKENWARD_PUBLIC_URL: url,
      TOKENWARD_OWNER_EMAIL: owner.email,
      TOKENWARD_OWNER_PASSWORD: owner.password,
    },
  });
  const exited = once(child, 'exit');
  return { running: () => (child.exitCode ?? child.signalCode) === null, stop: () => (child.kill(), exited) };
}

async function reload(folder, needsBuild) {
  changed.delete(folder);
  console.error(`${folder} changed…`);
  if (needsBuild) {
    // The command line's build bundles the apps.
    const built = [...new Set([folder, 'apps/cli'])].map((one) => `--workspace=${one}`);
    const build = spawn('npm', ['run', 'build', '--silent', ...built], { stdio: 'inherit' });
    const [status] = await once(build, 'exit');
    if (status !== 0) return;
  }
  if (changed.size > 0) return;
  await apps.stop();
  apps = startApps();
}

/** The stand-in keeps nothing between runs, so each run registers its client and consents again. */
async function connectStandIn() {
  const isReady = async () => (await fetch(`${api}/readyz`).catch(() => undefined))?.ok;
  while (apps.running() && !(await isReady())) await sleep(250);

  const headers = {};
  async function send(method, path, body) {
    const response = await fetch(new URL(path, api), {
      method,
      redirect: 'manual',
      headers: { ...headers, ...(body && { 'content-type': 'application/json' }) },
      body: JSON.stringify(body),
    });
    if (response.status >= 400) throw new Error(`${method} ${path}: ${await response.text()}`);
    return response;
  }
  const post = async (path, body) => (await send('POST', path, body)).json();

  const { cloudflare } = standIn;
  const assistants = '/v1/workspaces/default/assistants';
  headers.authorization = `Bearer ${(await post('/v1/sessions', owner)).token}`;
  await send('PUT', '/v1/providers/cloudflare/client', {
    ...cloudflare.client,
    enabled_scopes: ['dns.write', 'cache.purge'],
  });
  const { id } = await post(`${assistants}?bundled=cloudflare`);
  const consent = await post(`${assistants}/${id}/integrations/cloudflare/authorization`);
  await send('GET', await cloudflare.consent(consent.url));
  console.error(`\nConsole:  ${url}\nEmail:    ${owner.email}\nPassword: ${owner.password}`);
  console.error(`The Assistant ${id} is connected to the stand-in, whose proxy is ${standIn.proxyUrl}.`);
}
