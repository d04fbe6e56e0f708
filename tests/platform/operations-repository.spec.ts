import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { auditEvent } from '@tokenward/contracts';
import { Database } from '@tokenward/database';
import type { Draft, Operation } from '../../apps/controller/src/operations/operation.js';
import { OperationsRepository } from '../../apps/controller/src/operations/operations.repository.js';
import { accept } from '../../apps/controller/src/operations/transition.js';
import { project } from '../support/client.js';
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
    } as const;
    const first = fresh({ credentials: [{ kind: 'stored_input', name: 'key', credential_id: null }] });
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
      approvals: [{ attempt: 1, person_id: null, person_name: 'someone', expires_at: at }],
    };
    const third: Operation = {
      ...second,
      version: 3,
      status: 'succeeded',
      result: '{}',
      calls: [{ ...call, state: 'sent', status: 200 }],
    };
    for (const [next, previous] of [[first], [second, first], [third, second]] as Operation[][]) {
      expect(await repository.save(next!, [], previous)).toBe(true);
      expect(await repository.find(first.id)).toMatchObject({ ...next });
    }
  });

  it('lets one of many changes to the same version win, and stores only its events', async () => {
    const first = fresh();
    await repository.save(first, []);
    const saved = await Promise.all(
      [0, 1, 2, 3].map((n) =>
        repository.save({ ...first, version: 2, retries: n }, eventFor(first, n), first),
      ),
    );
    const winner = saved.indexOf(true);
    expect([saved.filter(Boolean).length, (await repository.find(first.id))!.retries]).toEqual([1, winner]);
    expect(await world.owner.events(first.id)).toMatchObject([{ details: { n: winner } }]);
  });

  it("stores nothing of an operation whose caller's idempotency key is taken", async () => {
    const [first, second] = [fresh({ idempotency_key: 'k' }), fresh({ idempotency_key: 'k' })];
    expect([await repository.save(first, []), await repository.save(second, eventFor(second))]).toEqual([
      true,
      false,
    ]);
    expect([await repository.find(second.id), await world.owner.events(second.id)]).toEqual([undefined, []]);
  });

  it('pages through operations of the same millisecond', async () => {
    const caller_id = randomUUID();
    const all = [1, 2, 3, 4, 5].map(() => fresh({ caller_id }));
    for (const operation of all) await repository.save(operation, []);
    const first = await repository.list({ caller_id }, undefined, 2);
    const rest = await repository.list({ caller_id }, first.at(-1), 10);
    expect([...first, ...rest].map(({ id }) => id)).toEqual(
      all
        .map(({ id }) => id)
        .sort()
        .reverse(),
    );
  });
});
