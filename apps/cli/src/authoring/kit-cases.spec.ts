// The SDKs' test kits have their own copies of Team's rules. This holds their cases to the real ones.
import { expect, it } from '@jest/globals';
import { loadCatalog } from '@tokenward/catalog';
import type { ActionContract, Manifest, RunOutcome } from '@tokenward/contracts';
import { planCall } from '@tokenward/egress';
import { runAttempt } from '@tokenward/runner';
import type { Attempt, Program } from '@tokenward/sandbox';
import { ACCESS_CASES, callIn, PLAN_CASES, READS, summary } from '../../../../packages/sdk/test/cases.js';
import { LocalHost } from './local-host.js';

const context = {
  catalog: loadCatalog(),
  authorization: null,
  manifest: {
    shimpz: { spec: 2 },
    network: { allowed_hosts: ACCESS_CASES.map(({ frame }) => new URL(frame.url).host), reads: READS },
    integrations: {},
    stored_inputs: {},
  } as Manifest,
  action: {
    effect: 'mutating',
    integrations: [],
    stored_inputs: [],
    human_requests: ['approval'],
  } as unknown as ActionContract,
};

it.each(ACCESS_CASES)('Team takes $frame.method $frame.url for a $access', ({ access, frame }) => {
  expect(planCall(frame, context)).toMatchObject({ call: { mayWrite: access === 'write' } });
});

async function follow(steps: string[], answered: number, { onNotice, onWait }: Attempt): Promise<RunOutcome> {
  let id: unknown;
  for (const step of steps) {
    if (step === 'sleep') await onWait(1);
    else if (step !== 'ask') {
      const { body, ...target } = callIn(step, id, 'seeded');
      onNotice({ type: 'fetch', ...target, headers: [], body: body && btoa(body) });
      const { reply } = await onWait(undefined);
      ({ id } = JSON.parse(atob((reply as { body: string }).body)));
    } else if (answered-- === 0) return { type: 'request', request: {} } as RunOutcome;
  }
  return { type: 'result', result: {} };
}

it.each(PLAN_CASES)('Team makes the plans for $name', async ({ calls, steps, plans }) => {
  const host = Object.assign(new LocalHost(context.manifest), { record: () => undefined });
  const found: string[][] = [];
  let answered = 0;
  const run: Program['run'] = (attempt) =>
    follow(steps, answered, attempt).catch(({ code, message }) => ({
      type: 'failure',
      error: { code, message },
    }));
  for (let ending = ''; ending !== 'result';) {
    const ended = await runAttempt({
      ...context,
      action: { ...context.action, limits: { calls } },
      host,
      language: 'python',
      program: { run } as Program,
      client: { send: async () => ({ status: 200, headers: [], body: Buffer.from('{"id":7}') }) },
      invocation: { input: {}, stored_inputs: [], files: {}, operation_id: 'one' },
      deadline: Date.now() + 60_000,
      seed: '00',
      record: host.kept,
    });
    host.kept.end(ended);
    const { outcome } = ended;
    expect(outcome).not.toHaveProperty('error');
    ending = outcome.type;
    if (outcome.type === 'request') answered++;
    if (outcome.type !== 'plan') continue;
    const { writes, complete } = outcome.plan;
    found.push(
      summary(
        writes.map(({ request }) => request),
        complete,
      ),
    );
    host.kept.approve(writes, () => false);
  }
  expect(found).toEqual(plans);
});
