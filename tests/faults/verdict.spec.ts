import { describe, expect, it } from '@jest/globals';
import type { Errand, Evidence, ProviderCall } from './evidence.js';
import { judge, type Violation } from './verdict.js';

const ACCOUNT = 'own-purger of ann';
const HOST = 'api.cloudflare.com';

const read = (): ProviderCall => ({
  ...{ at: 10, method: 'GET', host: HOST, path: '/task-0-0', query: '', task: 0, step: 0 },
  ...{ account: ACCOUNT, accepted: true },
});
const write = (step: number, operation = 'first'): ProviderCall => ({
  ...{ ...read(), at: 30, method: 'POST', path: `/task-0-${step}`, step },
  write: { operation, body: `body ${step}`, sha256: `hash ${step}` },
});

/** Adds an operation of task 0 that a person approves and that succeeds, with all that it should leave behind. */
function addPlan(run: Evidence, id: string) {
  const calls = [read(), write(1, id), write(2, id)];
  run.calls.push(...calls);
  run.journal.push({ id, task: 0, status: 'succeeded', sent: 2, unknown: 0 });
  const writes = [1, 2].map((step) => ({ url: `https://${HOST}/task-0-${step}`, body: `body ${step}` }));
  run.approvals.push({ operation: id, at: 20, writes });
  for (const step of ['accepted', 'waiting', 'succeeded'])
    run.events.push({ type: `operation.${step}`, operation: id, details: {} });
  for (const { method, host, path, write } of calls) {
    const details = { method, host, path, may_write: Boolean(write), body_sha256: write?.sha256 };
    run.events.push({ type: 'provider.call', operation: id, details });
  }
  for (const type of ['request.created', 'operation.ended'])
    run.notices.push({ id: `${id} ${type}`, type, operation: id, verified: true });
}

function addRefresh(run: Evidence, asked: number, refused = false) {
  run.connections[0]!.refreshes.push({ asked, answered: asked + 10, refused });
  const type = refused ? 'integration.refresh_failed' : 'integration.refreshed';
  run.events.push({ type, operation: null, details: { assistant: 'own-purger', personal: 'ann' } });
}

function loseConnection(run: Evidence, problem: string | null = 'refresh_interrupted') {
  addRefresh(run, 100_000);
  addRefresh(run, 140_000, true);
  run.connections[0]!.shown = { state: 'needs_reconnect', problem };
}

function repeat(run: Evidence, style: Errand['style'], silences: number) {
  Object.assign(run.errands[0]!, { style, silences });
  addPlan(run, 'second');
}

const feed = (run: Evidence, ...sequences: number[]) =>
  run.notices.push(
    ...sequences.map((sequence) => ({
      id: `${sequence}`,
      type: 'audit',
      operation: null,
      sequence,
      verified: true,
    })),
  );

function kindsAfter(change: (run: Evidence) => unknown) {
  const told = { first: 'succeeded' };
  const run: Evidence = {
    errands: [
      { kind: 'plan that a person approves', style: 'MCP', account: ACCOUNT, told, silences: 0, done: true },
    ],
    connections: [{ account: ACCOUNT, refreshes: [] }],
    ...{ calls: [], approvals: [], notices: [], deaths: [], stalls: [], journal: [], events: [] },
    chain: { ok: true },
  };
  addPlan(run, 'first');
  change(run);
  return Object.keys(judge(run));
}

type Cases = Record<string, (run: Evidence) => unknown>;

const SOUND: Cases = {
  'a plan that went as approved': () => {},
  'a write that is unknown and did happen': (run) => Object.assign(run.journal[0]!, { sent: 1, unknown: 1 }),
  'an uncertain operation that a late report settled': (run) => (run.errands[0]!.told.first = 'uncertain'),
  'a plan that a rule allows, with no approval': (run) => {
    [run.errands[0]!.kind, run.approvals] = ['plan that a rule allows', []];
  },
  'a second operation after a silence, over HTTP with no key': (run) => repeat(run, 'HTTP with no key', 1),
  'a write that came twice under one idempotency key': (run) => {
    repeat(run, 'MCP', 1);
    for (const { write, path } of run.calls) if (write) write.idempotencyKey = path;
  },
  'the event of a call that never left': (run) => run.events.push(run.events.at(-1)!),
  'a connection that was lost with its broker, and says so': (run) => (
    loseConnection(run),
    run.deaths.push(100_005)
  ),
  'a notice that came twice': (run) => run.notices.push(run.notices[0]!),
  'a feed that goes back': (run) => feed(run, 1, 2, 1, 3),
};

const FAULTY: Record<Violation, Cases> = {
  'unapproved write': {
    'nobody approved': (run) => (run.approvals = []),
    'the approval came later': (run) => (run.approvals[0]!.at = 40),
    'the card had other bytes': (run) => (run.approvals[0]!.writes![0]!.body = 'other'),
    'the card had no query': (run) => (run.calls[1]!.query = 'all=true'),
    'the person left it out': (run) => run.approvals[0]!.writes!.pop(),
    'the order changed': (run) => run.calls.reverse(),
  },
  'repeated write': {
    'over MCP': (run) => repeat(run, 'MCP', 1),
    'with an Idempotency-Key': (run) => repeat(run, 'HTTP with a key', 1),
    'a call that was refused began an operation': (run) => repeat(run, 'HTTP with no key', 0),
    'within one operation, whatever its agent sends': (run) => {
      run.errands[0]!.style = 'HTTP with no key';
      run.calls.push(write(2));
      run.events.push(run.events.at(-1)!);
      run.journal[0]!.unknown = 1;
    },
  },
  'lost operation': {
    'it is not in the journal': (run) => run.journal.pop(),
    'it never ended': (run) => (run.journal[0]!.status = 'running'),
    'its agent gave up': (run) => (run.errands[0]!.done = false),
    'its agent heard another ending': (run) => (run.errands[0]!.told.first = 'denied'),
    'it counts too few writes': (run) => (run.journal[0]!.sent = 1),
    'it counts too many': (run) => (run.journal[0]!.sent = 3),
    'its beginning is not in the log': (run) => run.events.shift(),
  },
  'unaudited call': {
    'a read came twice, with one event': (run) => run.calls.push(read()),
    'only the loss of its attempt is logged': (run) => {
      run.events[3] = { type: 'attempt.lost', operation: 'first', details: {} };
    },
    "a write's event has other bytes": (run) => (run.events.at(-1)!.details.body_sha256 = 'other'),
    'a refresh has no event': (run) => (addRefresh(run, 50), run.events.pop()),
  },
  'broken chain': { 'it does not verify': (run) => (run.chain = { ok: false, broken_at: 3 }) },
  'lost connection': {
    'no broker died': loseConnection,
    'one died at another time': (run) => (loseConnection(run), run.deaths.push(120_000)),
    'one died after it had stored the tokens': (run) => {
      loseConnection(run);
      run.deaths.push(100_500);
      run.connections[0]!.refreshes[0]!.used = true;
    },
    'the provider never refused it': (run) =>
      (run.connections[0]!.shown = { state: 'not_connected', problem: null }),
  },
  'unexplained loss': {
    'it gives no reason': (run) => (loseConnection(run, null), run.deaths.push(100_005)),
    'it still says connected': (run) => {
      loseConnection(run);
      run.deaths.push(100_005);
      delete run.connections[0]!.shown;
    },
  },
  'wrong account': {
    "a call bore another person's token": (run) => (run.calls[0]!.account = 'own-purger of bob'),
  },
  'lost notice': {
    'it never came': (run) => run.notices.pop(),
    'its signature is wrong': (run) => (run.notices[0]!.verified = false),
    'it came again under another id': (run) => run.notices.push({ ...run.notices[0]!, id: 'other' }),
    'the feed has a gap': (run) => feed(run, 1, 3),
    'the feed is out of order': (run) => feed(run, 2, 1),
  },
  stall: { 'an app did not come back': (run) => run.stalls.push('team exited') },
};

it.each(Object.entries(SOUND))('accepts %s', (_name, change) => {
  expect(kindsAfter(change)).toEqual([]);
});

describe.each(Object.entries(FAULTY))('finds the kind "%s", and no other', (kind, cases) => {
  it.each(Object.entries(cases))('%s', (_name, change) => {
    expect(kindsAfter(change)).toEqual([kind]);
  });
});
