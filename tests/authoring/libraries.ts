// Takes libraries through the real compiler, sandbox and runner. Only the provider is made up.
import { afterAll } from '@jest/globals';
import { loadCatalog } from '@tokenward/catalog';
import { compile } from '@tokenward/compiler';
import type { Checked, Json, ProjectFiles } from '@tokenward/contracts';
import { EgressError, type OutboundRequest } from '@tokenward/egress';
import { type AttemptHost, runAttempt } from '@tokenward/runner';
import { Sandbox } from '@tokenward/sandbox';
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LocalRecord } from '../../apps/cli/src/authoring/local-record.js';

export const TIME_LIMIT_MS = 180_000;
export const MANIFEST = `[shimpz]
spec = 2
id = "libraries"
version = "0.1.0"
name = "Libraries"
summary = "Tries a library."

[network]
allowed_hosts = ["api.example.com", "api.twilio.com"]
`;

export const cache = mkdtempSync(join(tmpdir(), 'libraries-'));
const sandbox = new Sandbox({ python: process.env.TOKENWARD_PYTHON });
const catalog = loadCatalog();

afterAll(async () => {
  await sandbox.close();
  rmSync(cache, { recursive: true });
});

export function valueOf<T>(checked: Checked<T>): T {
  if (!checked.ok) throw new Error(JSON.stringify(checked.diagnostics));
  return checked.value;
}

export const check = (files: ProjectFiles) => compile(files, { sandbox, catalog });

/** Approves every plan. `seen` has each call that reached the provider, and each plan's size. */
export async function operate(files: ProjectFiles, reply: Json) {
  const { manifest, contract, language } = valueOf(await check(files));
  const program = await sandbox.load(files, language);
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
        language,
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
