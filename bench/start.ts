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
import { type Child, freePort, inRepo, runToEnd, start } from '../tests/support/processes.js';
import { cpuMs, family, load, median, memoryMb, rounded } from './measure.js';

/** Release 0.1.0, which tests/upgrade also starts from. */
const BASELINE = '7e62e306edbf221e6b3d2ecd5f4d9f2ed082f480';
const ROUNDS = 5;
/** Longer than either version keeps a process that it has no work for. */
const IDLE_MS = 60_000;
const CALLS = 100;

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

/** One version's `tokenward up`, with a data folder of its own. */
class Installation {
  readonly figures = new Map<string, number[]>();
  readonly #cli: string;
  readonly #data = mkdtempSync(join(tmpdir(), 'tokenward-bench-'));
  #agent: Client | undefined;

  constructor(
    private readonly checkout: string,
    private readonly port: number,
  ) {
    this.#cli = join(checkout, 'apps/cli/bin/tokenward.js');
  }

  /** With a new data folder, into which it installs the bundled Cloudflare Assistant and one that needs no account. */
  startFirst(): Promise<void> {
    this.remove();
    return this.#whileUp(async ({ stderr }, anyone, seconds) => {
      this.#note('First start, s', seconds());
      const invitation = { token: /invitation#(\S+)/.exec(stderr)?.[1], ...OWNER };
      const { token } = await anyone.ok('POST', '/v1/invitations/acceptance', invitation);
      const owner = new Client(anyone.url, token);
      const login = { TOKENWARD_URL: owner.url, TOKENWARD_TOKEN: token };
      const bundled = await runToEnd([this.#cli, 'install', 'assistants/cloudflare'], login, this.checkout);
      assert.equal(bundled.code, 0, bundled.stderr);
      assert.equal((await owner.install(await project('probe'))).status, 201);
      this.#agent = await owner.newKey();
    });
  }

  startAgain(): Promise<void> {
    return this.#whileUp(async ({ pid }, _anyone, seconds) => {
      this.#note('Later start, s', seconds());
      this.#note('Later start, s of processor time', cpuMs(family(pid)) / 1000);
      await this.#call();
      this.#note('Later start and a first call, s', seconds());
    });
  }

  weigh(): Promise<void> {
    return this.#whileUp(async ({ pid }) => {
      await sleep(IDLE_MS);
      this.#note('Idle after a start, MB', memoryMb(family(pid)));
      await load(() => this.#call(), CALLS, 4);
      await sleep(IDLE_MS);
      this.#note(`Idle after ${CALLS} calls, MB`, memoryMb(family(pid)));
    });
  }

  remove(): void {
    rmSync(this.#data, { recursive: true, force: true });
  }

  async #whileUp(work: (up: Child, anyone: Client, seconds: () => number) => Promise<void>): Promise<void> {
    const anyone = new Client(`http://127.0.0.1:${this.port}`);
    const began = performance.now();
    const up = start([this.#cli, 'up', '--data', this.#data, '--port', String(this.port)], {});
    try {
      await up.said('Tokenward is up');
      await anyone.ok('GET', '/readyz');
      await work(up, anyone, () => (performance.now() - began) / 1000);
    } finally {
      await up.stop();
    }
  }

  async #call(): Promise<void> {
    assert(this.#agent);
    assert.equal((await this.#agent.call('probe/plain', { calls: [] })).status, 'succeeded');
  }

  #note(name: string, value: number): void {
    this.figures.set(name, [...(this.figures.get(name) ?? []), value]);
  }
}

export async function benchStart(): Promise<void> {
  const baseline = buildBaseline();
  if (!baseline) console.log(`No comparison: that needs a git clone whose history has commit ${BASELINE}.`);
  const now = new Installation(inRepo(''), await freePort());
  const then = baseline === undefined ? undefined : new Installation(baseline, await freePort());
  const both = then ? [then, now] : [now];
  try {
    for (let round = 0; round < ROUNDS; round++) {
      for (const one of both) await one.startFirst();
      for (const one of both) await one.startAgain();
    }
    for (const one of both) await one.weigh();
  } finally {
    for (const one of both) one.remove();
  }

  console.log(
    `\nEmbedded \`tokenward up\`. A start ends when /readyz answers (median of ${ROUNDS}). Memory is the PSS of all` +
      ` its processes after ${IDLE_MS / 1000} idle seconds. Target: a ratio of at most 0.5.`,
  );
  const rows = [...now.figures].map(([name, values]) => {
    const [after, before] = [median(values), median(then?.figures.get(name) ?? [])];
    const compared = then && { '0.1.0': rounded(before, 2), ratio: rounded(after / before, 2) };
    return [name, { now: rounded(after, 2), ...compared }];
  });
  console.table(Object.fromEntries(rows));
}
