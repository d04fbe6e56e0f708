// The log's and the feeds' own code on a real database, with no app around them.
import { randomUUID } from 'node:crypto';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, it, jest } from '@jest/globals';
import { type AuditEventType, auditEvent, type JsonObject, Secret } from '@tokenward/contracts';
import { Database, migrate } from '@tokenward/database';
import { inProcessBackend, Queues } from '@tokenward/queue';
import { linkAll } from '../../apps/controller/src/audit/chain.js';
import type { Notice, Sending } from '../../apps/controller/src/notices/notice.js';
import { inRepo } from '../support/processes.js';
import { freshDatabase, query, type TestDatabase } from '../support/servers.js';

// Jest cannot load the package's Nest server.
jest.unstable_mockModule('@tokenward/service', () => ({
  Problem: class extends Error {
    constructor(_code: string, detail: string) {
      super(detail);
    }
  },
  Log: Object,
}));
jest.unstable_mockModule('../../apps/controller/src/platform/settings.js', () => ({ Settings: Object }));
jest.unstable_mockModule('../../apps/controller/src/notices/webhooks.service.js', () => ({
  Webhooks: Object,
}));
const { AuditRepository } = await import('../../apps/controller/src/audit/audit.repository.js');
const { AuditLog } = await import('../../apps/controller/src/audit/audit.service.js');
const { DeliveriesRepository } = await import('../../apps/controller/src/notices/deliveries.repository.js');
const { FeedsRepository } = await import('../../apps/controller/src/notices/feeds.repository.js');
const { Feeds } = await import('../../apps/controller/src/notices/feeds.service.js');
const { Waiters } = await import('../../apps/controller/src/platform/waiters.service.js');

const settings = { auditKey: new Secret('k'.repeat(32)), publicUrl: 'https://example.com' };
const [PERSON, KEY, RULE, HOOK, IDLE_HOOK] = [
  randomUUID(),
  randomUUID(),
  randomUUID(),
  randomUUID(),
  randomUUID(),
];
const actor = { actor: PERSON, actor_name: 'a@example.com' };
const reply = (ms: number, more = {}): [AuditEventType, JsonObject] => ['provider.reply', { ms, ...more }];
const HISTORY: [AuditEventType, JsonObject][] = [
  ['workspace.created', {}],
  ['person.joined', { person: PERSON, email: 'a@example.com' }],
  ['key.created', { ...actor, key: KEY, name: 'Bot' }],
  [
    'rule.created',
    {
      ...actor,
      rule: RULE,
      effect: 'deny',
      assistant: 'dns',
      action: null,
      key: KEY,
      body: { action: '\0', rule: KEY },
    },
  ],
  ['webhook.created', { ...actor, webhook: HOOK, host: 'example.com' }],
  ['provider.call', {}],
  ['provider.refused', {}],
  ...[reply(7), reply(1_251), reply(1_349, { error: 'credential_echoed' }), reply(9_000)],
];

let database: TestDatabase;
let db: Database;
let log: InstanceType<typeof AuditLog>;

/** The workspace `old`, as the release before stored it. */
async function fillOld(url: string) {
  const folder = mkdtempSync(join(tmpdir(), 'tw-'));
  cpSync(inRepo('prisma/migrations'), folder, {
    recursive: true,
    filter: (path) => !/migrations\/(?!000[1-8])/.test(path),
  });
  await migrate(url, pathToFileURL(`${folder}/`));
  rmSync(folder, { recursive: true });
  const events = HISTORY.map(([type, details]) => ({
    ...auditEvent('old', type, {}),
    details: JSON.stringify(details),
  }));
  const links = linkAll(settings.auditKey, events, new Map());
  const notice = (type: string, sequence: number) =>
    JSON.stringify({ id: `${KEY}-${type}`, type, data: { sequence } });
  await query(
    url,
    `INSERT INTO workspaces (id, name) VALUES ('old', '');
     INSERT INTO people (id, email, password_hash) VALUES ('${PERSON}', 'a@example.com', '');
     INSERT INTO agent_keys (id, workspace_id, name, key_hash, rate_limit) VALUES ('${KEY}', 'old', 'Bot', '', 1);
     INSERT INTO webhooks (id, workspace_id, sealed_url, events, format)
       SELECT unnest('{${HOOK},${IDLE_HOOK}}'::uuid[]), 'old', '', '{audit}', 'plain';
     INSERT INTO deliveries (workspace_id, target, notice, due_at)
       SELECT 'old', '${HOOK}', unnest(ARRAY['${notice('audit', 9)}', '${notice('audit', 11)}', '${notice('operation-ended', 1)}']), now()`,
  );
  for (const [table, rows] of Object.entries({ audit_events: links, audit_heads: links.slice(-1) }))
    await query(url, `INSERT INTO ${table} SELECT * FROM json_populate_recordset(NULL::${table}, $1)`, [
      JSON.stringify(rows),
    ]);
}

beforeAll(async () => {
  database = await freshDatabase(fillOld);
  db = new Database(database.url);
  const waiters = new Waiters(new Queues(inProcessBackend(), settings.auditKey, () => {}));
  await waiters.onModuleInit();
  log = new AuditLog(settings as never, undefined as never, waiters, new AuditRepository(db));
  await db.record(...HISTORY.map(([type, details]) => auditEvent('new', type, details)));
});
afterAll(() => db.$disconnect().then(() => database.close()));

const sequences = ({ items }: { items: { sequence: number }[] }) => items.map(({ sequence }) => sequence);
const lost = (chain: string, details: JsonObject = {}, operation?: string) =>
  auditEvent(chain, 'attempt.lost', details, operation);

describe.each(['old', 'new'])('the %s log', (chain) => {
  it('verifies, and is searched by actor', async () => {
    expect(await log.verify(chain)).toMatchObject({ ok: true, events: HISTORY.length });
    expect(sequences(await log.list({ chain }, { actor: PERSON }))).toEqual([3, 4, 5]);
  });

  it('names a person, a key, a rule and a webhook wherever their ids stand', async () => {
    await db.record(lost(chain, { a: [{ b: PERSON }, KEY], c: RULE, d: HOOK, e: randomUUID() }));
    expect((await log.list({ chain }, { type: 'attempt.lost' })).items[0]!.names).toEqual({
      [PERSON]: 'a@example.com',
      [KEY]: 'Bot',
      [RULE]: 'deny dns/*',
      [HOOK]: 'example.com',
    });
  });

  it('has its provider calls counted, and goes on counting', async () => {
    const { at } = (await log.list({ chain }, { type: 'provider.call' })).items[0]!;
    const hour = async () => (await log.lastDay(chain)).find(({ calls }) => calls > 0);
    expect(await hour()).toMatchObject({ calls: 1, refusals: 2, latency_ms: 1_300 });
    await db.record(...[1, 2].map(() => ({ ...auditEvent(chain, ...reply(5)), at })));
    await log.last(chain);
    expect(await hour()).toMatchObject({ calls: 1, refusals: 2, latency_ms: 7 });
  });
});

describe('a log', () => {
  it("names an operation, and nothing of another workspace's", async () => {
    const id = randomUUID();
    await db.record(
      auditEvent('a', 'operation.accepted', { ...actor, assistant: 'dns', action: 'list' }, id),
      auditEvent('a', 'key.created', { key: RULE, name: 'half \ud800 and \0' }),
      lost('a', {}, id),
      lost('b', { key: KEY }, id),
    );
    expect((await log.list({ chain: 'a' }, {})).items.map(({ names }) => names)).toEqual([
      { [id]: 'dns/list, called by a@example.com', [PERSON]: 'a@example.com' },
      { [RULE]: 'half \ufffd and \ufffd' },
      { [id]: 'dns/list, called by a@example.com' },
    ]);
    expect((await log.list({ chain: 'b' }, {})).items[0]!.names).toEqual({});
  });

  it("shows a member the shared events and their own, in order, and pages past other people's", async () => {
    await db.record(...[PERSON, KEY, null, PERSON, null, KEY].map((personal) => lost('c', { personal })));
    const member = { chain: 'c', person: PERSON };
    const first = await log.list(member, { limit: '3' });
    const rest = await log.list(member, { cursor: first.cursor });
    expect([sequences(first), sequences(rest), rest.next_cursor, rest.cursor]).toEqual([
      [1, 3, 4],
      [5],
      null,
      '6',
    ]);
    expect(sequences(await log.list(member, { order: 'newest', limit: '2' }))).toEqual([5, 4]);
    expect(sequences(await log.list(member, { q: KEY }))).toEqual([]);
    const items = [];
    for await (const entry of log.entries(member)) items.push(entry);
    expect(sequences({ items })).toEqual([1, 3, 4, 5]);
    expect(sequences(await log.list({ chain: 'c' }, {}))).toHaveLength(6);
  });

  it('holds a follower until an event fits, and refuses one that is past the end', async () => {
    const waiting = log.wait({ chain: 'd' }, { type: 'key.revoked' }, 60_000, () => false);
    await db.record(lost('d'));
    await log.last('d');
    await db.record(auditEvent('d', 'key.revoked', {}), lost('d'));
    await log.last('d');
    expect(await waiting).toMatchObject({ items: [{ sequence: 2 }], cursor: '3' });
    await expect(log.wait({ chain: 'd' }, { cursor: '4' }, 1, () => false)).rejects.toThrow(
      "past the log's last event, 3",
    );
  });
});

describe("a webhook's feed", () => {
  const { signal } = new AbortController();
  const taken: unknown[] = [];
  const feedsWith = (answer: (notice: Notice) => Sending | Promise<Sending>) => {
    const send = async (_: unknown, notice: Notice) => {
      const outcome = await answer(notice);
      if (outcome === 'sent') taken.push(notice.data.sequence);
      return outcome;
    };
    return new Feeds(settings as never, log, new FeedsRepository(db), new DeliveriesRepository(db), {
      send,
    } as never);
  };
  const row = (id = HOOK) => db.webhook.findUniqueOrThrow({ where: { id } });
  const change = (data: object) => db.webhook.update({ where: { id: HOOK }, data });

  it('takes over the audit events that were queued, and leaves the other notices', async () => {
    expect([Number((await row()).cursor), Number((await row(IDLE_HOOK)).cursor)]).toEqual([
      8,
      HISTORY.length,
    ]);
    expect(await db.delivery.findMany()).toMatchObject([
      { notice: expect.stringContaining('operation-ended') },
    ]);
  });

  it('stops at a failure, and after any number of them waits five minutes', async () => {
    const feeds = feedsWith(({ data }) => (data.sequence === 10 ? { failure: 'No.' } : 'sent'));
    await feeds.serve(HOOK, signal);
    await change({ due_at: null, failures: 5_000 });
    await feeds.serve(HOOK, signal);
    expect([taken, await feeds.behind()]).toEqual([[9], [IDLE_HOOK]]);
    expect(Math.ceil((Number((await row()).due_at) - Date.now()) / 60_000)).toBe(5);
  });

  it('goes on in order, from one Controller at a time', async () => {
    await db.record(...Array.from({ length: 110 }, () => lost('old')));
    await change({ due_at: null });
    await Promise.all([1, 2].map(() => feedsWith(() => 'sent').serve(HOOK, signal)));
    const last = await log.last('old');
    expect(taken).toEqual(Array.from({ length: last - 8 }, (_, index) => 9 + index));
    expect(await row()).toMatchObject({ failures: 0, due_at: null });
  });

  it('is left by a Controller that has lost its lease', async () => {
    await change({ cursor: 0 });
    taken.length = 0;
    await feedsWith(() => change({ due_at: new Date(0) }).then(() => 'sent' as const)).serve(HOOK, signal);
    expect([taken, Number((await row()).cursor)]).toEqual([[1], 0]);
  });
});
