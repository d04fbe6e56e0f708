import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { auditEvent } from '@tokenward/contracts';
import { Database } from '@tokenward/database';
import { HistoryRepository } from '../../apps/controller/src/operations/history.repository.js';
import type { Draft, Operation } from '../../apps/controller/src/operations/operation.js';
import { OperationsRepository } from '../../apps/controller/src/operations/operations.repository.js';
import { accept } from '../../apps/controller/src/operations/transition.js';
import { project } from '../support/client.js';
import { freshDatabase, onServers, query } from '../support/servers.js';
import { useWorld } from '../support/world.js';

/** So far off that the running Controller leaves these rows alone. */
const NOW = Date.parse('2100-01-01T00:00:00.123Z');

describe("the operations' repository", () => {
  const world = useWorld();
  let db: Database;
  let repository: OperationsRepository;
  let draft: Draft;

  const fresh = (changes = {}) =>
    accept(randomUUID(), { ...draft, ...changes }, { now: NOW, attemptMs: 1_000 }).next;
  const eventFor = ({ id }: Operation, n = 0) => [auditEvent(draft.workspace_id, 'attempt.lost', { n }, id)];

  beforeAll(async () => {
    const { digest } = await world.install(await project('probe'));
    db = new Database(await world.platform.databaseUrl());
    repository = new OperationsRepository(db);
    const caller = { caller_id: randomUUID(), caller_kind: 'agent', caller_name: "O'Brien \\ 鍵" } as const;
    draft = {
      ...caller,
      workspace_id: world.owner.workspace,
      person_id: null,
      assistant: 'probe',
      digest,
      action: 'plain',
      input: '{"a":"\\u0000"}',
      credentials: [],
    };
  });
  afterAll(() => db.$disconnect());

  it('gives back an operation and its rows as they were saved, and as they were changed', async () => {
    const at = new Date(NOW);
    const call = {
      attempt: 1,
      call: 1,
      method: 'POST',
      host: 'h',
      path: '/',
      keyed: false,
      claimed_at: at,
      state: 'unknown',
      status: null,
      ...{ key: 'k.0', title: 'Title', bytes: 1, rule_id: null, claim_attempt: 1, claim_call: 1, tries: 1 },
    } as const;
    const first = fresh({
      credentials: [{ kind: 'stored_input', name: 'key', credential_id: null, personal: false }],
    });
    const second: Operation = {
      ...first,
      version: 2,
      calls: [call],
      requests: [
        {
          attempt: 1,
          kind: 'approval',
          ordinal: 0,
          fingerprint: 'f',
          content: '{}',
          answer: 'true',
          expires_at: at,
        },
      ],
      approvals: [
        { attempt: 1, person_id: null, person_name: 'someone', rule_ids: [randomUUID()], expires_at: at },
      ],
    };
    const third: Operation = {
      ...second,
      version: 3,
      status: 'succeeded',
      result: '{}',
      calls: [{ ...call, state: 'sent', status: 200 }],
    };
    for (const [next, previous] of [[first], [second, first], [third, second]] as Operation[][]) {
      expect(await repository.save({ next: next! }, [], previous)).toBe(true);
      expect(await repository.find(first.id)).toMatchObject({ ...next });
    }
  });

  it('lets one of many changes to the same version win, and stores only its events', async () => {
    const first = fresh();
    await repository.save({ next: first }, []);
    const saved = await Promise.all(
      [0, 1, 2, 3].map((n) =>
        repository.save({ next: { ...first, version: 2, retries: n } }, eventFor(first, n), first),
      ),
    );
    const winner = saved.indexOf(true);
    expect([saved.filter(Boolean).length, (await repository.find(first.id))!.retries]).toEqual([1, winner]);
    expect(await world.owner.events(first.id)).toMatchObject([{ details: { n: winner } }]);
  });

  it("stores nothing of an operation whose caller's idempotency key is taken", async () => {
    const [first, second] = [fresh({ idempotency_key: 'k' }), fresh({ idempotency_key: 'k' })];
    expect([
      await repository.save({ next: first }, []),
      await repository.save({ next: second }, eventFor(second)),
    ]).toEqual([true, false]);
    expect([await repository.find(second.id), await world.owner.events(second.id)]).toEqual([undefined, []]);
  });

  it.each([
    ['its Assistant is paused', `UPDATE assistants SET paused = true WHERE workspace_id = $1`],
    ['its workspace is paused', `UPDATE workspaces SET paused = true WHERE id = $1`],
    [
      'an account is made personal',
      `UPDATE assistants SET personal_integrations = '{cloudflare}' WHERE workspace_id = $1`,
    ],
    ['its connection breaks', `UPDATE connections SET broken = true WHERE workspace_id = $1`],
  ])('stores nothing on the premise of earlier facts once %s', async (_, change) => {
    const workspace = await world.newWorkspace();
    const { digest } = await world.install(await project('probe'), workspace);
    await world.connect('probe', {}, workspace);
    const origin = { ...draft, workspace_id: workspace.workspace, digest, caller_id: randomUUID() };
    const { json } = (await repository.intakeFacts(origin))!;
    const save = (queueLimit: number) =>
      repository.save({ next: fresh(origin), premise: { json, queueLimit } }, []);
    expect([await save(1), await save(1), await save(2)]).toEqual([true, false, true]);
    await world.sql(change, [origin.workspace_id]);
    expect(await save(10)).toBe(false);
  });

  it('pages through operations of the same millisecond', async () => {
    const caller_id = randomUUID();
    const all = [1, 2, 3, 4, 5].map(() => fresh({ caller_id }));
    for (const operation of all) await repository.save({ next: operation }, []);
    const first = await new HistoryRepository(db).list([{ caller_id }], undefined, 2);
    const rest = await new HistoryRepository(db).list([{ caller_id }], first.at(-1), 10);
    expect([...first, ...rest].map(({ id }) => id)).toEqual(
      all
        .map(({ id }) => id)
        .sort()
        .reverse(),
    );
  });
});

onServers("a call's prepared queries", () => {
  it.each([
    [0, false],
    [30, false],
    [3_000, true],
  ])('read none of a history that grew from %i rows (analysed: %s)', async (atFirst, analysed) => {
    const database = await freshDatabase();
    const db = new Database(database.url);
    const [repository, id] = [new OperationsRepository(db), randomUUID()];
    // One after another, so that all use the same connection.
    async function queries() {
      const origin = { workspace_id: 'w', assistant: 'a', caller_id: id, person_id: null };
      const next = accept(
        randomUUID(),
        {
          ...origin,
          caller_kind: 'agent',
          caller_name: '',
          digest: 'd',
          action: '',
          input: '',
          credentials: [],
        },
        { now: NOW, attemptMs: 1 },
      ).next;
      await repository.save(
        { next, premise: { json: (await repository.intakeFacts(origin))!.json, queueLimit: 0 } },
        [],
      );
      await repository.findByKey('w', id, 'key');
      await repository.findLatestCall('digest');
      await repository.find(id);
      await repository.whyWithdrawn(id);
      await repository.due(new Date(), 10);
    }
    async function counts() {
      const { rows } = await db.pool.query(
        `SELECT (seq_tup_read + idx_tup_fetch)::int AS read, idx_scan::int AS scans
         FROM pg_stat_xact_user_tables WHERE relname = 'operations'`,
      );
      return rows[0];
    }
    const addEnded = (count: number) =>
      query(
        database.url,
        `INSERT INTO operations (id, workspace_id, caller_id, caller_kind, caller_name, assistant, digest, action, input,
           status, attempt, attempt_ends_at, created_at, updated_at)
         SELECT gen_random_uuid(), 'w', $1, 'agent', '', 'a', 'd', '', '', 'succeeded', 1, now(), now(), now()
         FROM generate_series(1, $2)`,
        [id, count],
      );
    try {
      await query(
        database.url,
        `INSERT INTO workspaces (id, name) VALUES ('w', '');
         INSERT INTO packages (workspace_id, digest, archive) VALUES ('w', 'd', '');
         INSERT INTO assistants (workspace_id, id, digest) VALUES ('w', 'a', 'd');
         ALTER TABLE operations SET (autovacuum_enabled = off)`,
      );
      await addEnded(atFirst);
      if (analysed) await query(database.url, 'ANALYZE operations');
      // PostgreSQL settles on a plan at the sixth run.
      for (let runs = 0; runs < 6; runs++) await queries();
      await addEnded(500);
      await db.pool.query('BEGIN');
      const before = await counts();
      await queries();
      const after = await counts();
      expect([after.read - before.read, after.scans > before.scans]).toEqual([0, true]);
    } finally {
      await db.$disconnect();
      await database.close();
    }
  });
});
