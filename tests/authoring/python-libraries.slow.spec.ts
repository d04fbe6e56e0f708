// Popular libraries from the index, through the real packer, compiler, sandbox and runner. Only the provider is made up.
import { afterAll, describe, expect, test } from '@jest/globals';
import { withLibraries } from '@tokenward/archive';
import { loadCatalog } from '@tokenward/catalog';
import { compile } from '@tokenward/compiler';
import type { Checked, Json } from '@tokenward/contracts';
import { EgressError, type OutboundRequest } from '@tokenward/egress';
import { type AttemptHost, runAttempt } from '@tokenward/runner';
import { Sandbox } from '@tokenward/sandbox';
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LocalRecord } from '../../apps/cli/src/authoring/local-record.js';
import { installWheels, unneededBy } from '../../apps/cli/src/pack/pip.js';
import { GROUPS, REFUSED } from './python-libraries.js';

const TIME_LIMIT_MS = 180_000;
const MANIFEST = `[shimpz]
spec = 2
id = "libraries"
version = "0.1.0"
name = "Libraries"
summary = "Tries a library."

[network]
allowed_hosts = ["api.example.com"]
`;

const cache = mkdtempSync(join(tmpdir(), 'wheels-'));
const sandbox = new Sandbox({ python: process.env.TOKENWARD_PYTHON });
const catalog = loadCatalog();

afterAll(async () => {
  await sandbox.close();
  rmSync(cache, { recursive: true });
});

function valueOf<T>(checked: Checked<T>): T {
  if (!checked.ok) throw new Error(JSON.stringify(checked.diagnostics));
  return checked.value;
}

async function pack(dependencies: string[], imports: string, body: string) {
  const lines = body.split('\n').filter((line) => line.trim());
  const margin = Math.min(...lines.map((line) => line.search(/\S/)));
  const source = `${imports}
from shimpz import action
HOST = "api.example.com"
API = f"https://{HOST}"
@action(description="Try it.")
async def run() -> dict:
${lines.map((line) => `    ${line.slice(margin)}`).join('\n')}`;
  const files = new Map([
    ['shimpz.toml', Buffer.from(MANIFEST)],
    ['pyproject.toml', Buffer.from(`[project]\ndependencies = ${JSON.stringify(dependencies)}`)],
    ['actions/try_it.py', Buffer.from(source)],
  ]);
  const dir = String(valueOf(await installWheels(files, cache, cache)));
  return valueOf(withLibraries(files, [{ dir, place: '', isLeftOut: unneededBy(files) }]));
}

/** Approves every plan. `seen` has each call that reached the provider, and each plan's size. */
async function operate(files: Awaited<ReturnType<typeof pack>>, reply: Json) {
  const { manifest, contract } = valueOf(await compile(files, { sandbox, catalog }));
  const program = await sandbox.load(files, 'python');
  const [record, id] = [new LocalRecord(), randomUUID()];
  const seen: string[] = [];
  let log = '';
  const host: Partial<AttemptHost> = {
    record() {},
    async flush() {},
    claim: async (write) => (record.claim(write), true),
    store: async (outcome) => record.store(outcome),
  };
  async function send({ method, url }: OutboundRequest, timeoutMs: number) {
    if (url.pathname === '/slow') throw new EgressError('timed_out', true, String(timeoutMs));
    seen.push(`${method} ${url.pathname}`);
    const headers: [string, string][] = [['content-type', 'application/json']];
    return { status: 200, headers, body: Buffer.from(JSON.stringify(reply)) };
  }
  try {
    for (;;) {
      const ended = await runAttempt({
        ...{ program, manifest, catalog, record, seed: id, authorization: null, client: { send } },
        language: 'python',
        action: contract.actions[0]!,
        host: host as AttemptHost,
        invocation: { input: {}, stored_inputs: [], files: {}, operation_id: id },
        deadline: Date.now() + 60_000,
        onPrint: (text) => (log += text),
        onTraceback: (text) => (log += text),
      });
      const { outcome } = ended;
      if (outcome.type !== 'plan' || seen.length > 20) return { outcome, seen, log };
      record.end(ended);
      record.approve(outcome.plan.writes, () => false);
      seen.push(`plan of ${outcome.plan.writes.length}`);
    }
  } finally {
    await program.dispose();
  }
}

describe.each(GROUPS)('$title', ({ dependencies, cases }) => {
  test.each(cases)(
    '$name works',
    async ({ imports, body, reply = {}, result, seen = [] }) => {
      expect(await operate(await pack(dependencies, imports, body), reply)).toEqual({
        outcome: { type: 'result', result },
        seen,
        log: '',
      });
    },
    TIME_LIMIT_MS,
  );
});

test(
  'refuses the libraries that need a socket, each by its name and on its line',
  async () => {
    const imports = REFUSED.map(({ module }) => `import ${module}`).join('\n');
    const dependencies = REFUSED.map(({ dependency }) => dependency);
    expect(await compile(await pack(dependencies, imports, 'return {}'), { sandbox, catalog })).toEqual({
      ok: false,
      diagnostics: dependencies.map((dependency, index) =>
        expect.objectContaining({
          line: index + 1,
          message: expect.stringContaining(`\`${dependency.split('==')[0]}\` needs a socket`),
        }),
      ),
    });
  },
  TIME_LIMIT_MS,
);
