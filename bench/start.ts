// Times the start of an embedded `tokenward up` and weighs it when idle, in turns with release 0.1.0.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import envPaths from 'env-paths';
import { Client, project } from '../tests/support/client.js';
import { OWNER } from '../tests/support/installation.js';
import { freePort, inRepo, runToEnd, start } from '../tests/support/processes.js';
import { cpuMs, family, median, memoryMb, rounded } from './measure.js';

/** Release 0.1.0, which tests/upgrade also starts from. */
const BASELINE = '7e62e306edbf221e6b3d2ecd5f4d9f2ed082f480';
const ROUNDS = 3;
/** Longer than either version keeps a process that it has no work for. */
const IDLE_MS = 45_000;

type Figures = Record<string, number>;

/** Builds the baseline once, outside this checkout so that it cannot find our packages. */
function buildBaseline(): string | undefined {
  const folder = join(envPaths('tokenward-bench', { suffix: '' }).cache, BASELINE);
  const built = join(folder, '.built');
  if (existsSync(built)) return folder;
  if (spawnSync('git', ['cat-file', '-e', BASELINE], { cwd: inRepo('') }).status !== 0) return undefined;
  console.log(`Building release 0.1.0 in ${folder}, where it is kept for the next run…`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const input = execFileSync('git', ['archive', BASELINE], { cwd: inRepo(''), maxBuffer: Infinity });
  execFileSync('tar', ['-x'], { cwd: folder, input });
  execFileSync(process.execPath, ['scripts/set-up.js'], { cwd: folder, stdio: 'inherit' });
  writeFileSync(built, '');
  return folder;
}

/** A first start, at which two Assistants are installed, and a later one on the same data, with one call. */
async function round(checkout: string): Promise<Figures> {
  const cli = join(checkout, 'apps/cli/bin/tokenward.js');
  const data = mkdtempSync(join(tmpdir(), 'tokenward-bench-'));
  const port = await freePort();
  const anyone = new Client(`http://127.0.0.1:${port}`);

  async function whileUp<T>(work: (pid: number, stderr: string, seconds: () => number) => Promise<T>) {
    const began = performance.now();
    const up = start([cli, 'up', '--data', data, '--port', String(port)], {});
    try {
      await up.said('Tokenward is up');
      await anyone.ok('GET', '/readyz');
      return await work(up.pid, up.stderr, () => (performance.now() - began) / 1000);
    } finally {
      await up.stop();
    }
  }

  try {
    const { first, agent } = await whileUp(async (_pid, stderr, seconds) => {
      const first = seconds();
      const invitation = { token: /invitation#(\S+)/.exec(stderr)?.[1], ...OWNER };
      const { token } = await anyone.ok('POST', '/v1/invitations/acceptance', invitation);
      const owner = new Client(anyone.url, token);
      const login = { TOKENWARD_URL: owner.url, TOKENWARD_TOKEN: token };
      const bundled = await runToEnd([cli, 'install', join(checkout, 'assistants/cloudflare')], login);
      assert.equal(bundled.code, 0, bundled.stderr);
      assert.equal((await owner.install(await project('probe'))).status, 201);
      return { first, agent: await owner.newKey() };
    });
    const idle = await whileUp(async (pid) => (await sleep(IDLE_MS), memoryMb(family(pid))));
    return await whileUp(async (pid, _stderr, seconds) => {
      const [later, cpu] = [seconds(), cpuMs(family(pid)) / 1000];
      assert.equal((await agent.call('probe/plain', { calls: [] })).status, 'succeeded');
      const called = seconds();
      await sleep(IDLE_MS);
      return {
        'First start, s': first,
        'Later start, s': later,
        'Later start, s of processor time': cpu,
        'Later start and a TypeScript call, s': called,
        'Idle after a start, MB': idle,
        'Idle after that call, MB': memoryMb(family(pid)),
      };
    });
  } finally {
    rmSync(data, { recursive: true });
  }
}

export async function benchStart(): Promise<void> {
  const baseline = buildBaseline();
  if (!baseline) console.log(`No comparison: it needs a git clone that has commit ${BASELINE}.`);
  const [then, now]: [Figures[], Figures[]] = [[], []];
  for (let count = 0; count < ROUNDS; count++) {
    if (baseline) then.push(await round(baseline));
    now.push(await round(inRepo('')));
  }
  console.log(
    `\nEmbedded \`tokenward up\` (median of ${ROUNDS}). A start ends when /readyz answers. Memory is the PSS of all its` +
      ` processes after ${IDLE_MS / 1000} idle seconds. Target: a ratio of at most 0.5.`,
  );
  const row = (name: string) => {
    const [before = NaN, after = NaN] = [then, now].map((runs) =>
      median(runs.map((run) => run[name] ?? NaN)),
    );
    return {
      now: rounded(after, 2),
      ...(baseline && { '0.1.0': rounded(before, 2), ratio: rounded(after / before, 2) }),
    };
  };
  console.table(Object.fromEntries(Object.keys(now[0] ?? {}).map((name) => [name, row(name)])));
}
