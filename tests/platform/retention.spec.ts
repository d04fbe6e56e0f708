import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, it, jest } from '@jest/globals';
import { Database } from '@tokenward/database';
import { HistoryRepository } from '../../apps/controller/src/operations/history.repository.js';
import { freshDatabase, roleUrl, type TestDatabase } from '../support/database.js';

// These services import the HTTP server's start-up, which Jest cannot load and which is not used here.
jest.unstable_mockModule('@nestjs/platform-fastify', () => ({
  FastifyAdapter: undefined,
  RouteConfig: undefined,
}));
const { Retention } = await import('../../apps/controller/src/lifecycle/retention.service.js');
const { OAuthRecords } = await import('../../apps/controller/src/oauth/records.service.js');

const DAY_MS = 86_400_000;
const daysAgo = (days: number) => new Date(Date.now() - days * DAY_MS);

let database: TestDatabase;
let admin: Database;
/** With no more rights than the Controller has. */
let db: Database;

beforeAll(async () => {
  database = await freshDatabase();
  [admin, db] = [new Database(database.url), new Database(roleUrl(database.url, 'controller'))];
  await admin.workspace.createMany({
    data: [
      { id: 'live', name: 'live' },
      { id: 'gone', name: 'gone', deleted: true },
    ],
  });
});

afterAll(async () => {
  await Promise.all([admin.$disconnect(), db.$disconnect()]);
  await database.close();
});

it('keeps an approved OAuth client until a year after its last key, and then for 30 days', async () => {
  const records = new OAuthRecords(db, undefined as never, undefined as never);
  const addKey = (client_id: string, revoked_at: Date | null) =>
    db.agentKey.create({
      data: {
        workspace_id: 'live',
        name: 'key',
        key_hash: randomUUID(),
        rate_limit: 1,
        client_id,
        revoked_at,
      },
    });
  const keys = { live: [daysAgo(400), null], recent: [daysAgo(300)], old: [daysAgo(400)], keyless: [] };
  for (const [client, revocations] of Object.entries(keys)) {
    await records.save('Client', client, { client_id: client });
    await records.keepClient(client);
    for (const revoked_at of revocations) await addKey(client, revoked_at);
  }
  async function daysLeft() {
    await records.tidy();
    const rows = await db.oAuthRecord.findMany();
    return Object.fromEntries(
      rows.map(({ payload, expires_at }) => [
        JSON.parse(payload).client_id,
        expires_at && Math.round((Number(expires_at) - Date.now()) / DAY_MS),
      ]),
    );
  }

  expect(await daysLeft()).toEqual({ live: null, recent: null, old: 30, keyless: 30 });
  await addKey('old', null);
  expect(await daysLeft()).toEqual({ live: null, recent: null, old: null, keyless: 30 });
  await db.oAuthRecord.updateMany({ where: { expires_at: { not: null } }, data: { expires_at: daysAgo(1) } });
  expect(await daysLeft()).toEqual({ live: null, recent: null, old: null });
});

it("has the broker dismiss a deleted workspace's reminders to revoke, and no token that it still holds", async () => {
  const revocation = (workspace_id: string, state: 'manual' | 'pending' | 'shared') => ({
    ...{ id: randomUUID(), workspace_id, assistant: 'a', provider: 'p', state, replaced: false },
    ...{ actor_id: randomUUID(), actor_name: 'Owner' },
  });
  const reminder = revocation('gone', 'manual');
  await admin.revocation.createMany({
    data: [
      reminder,
      revocation('gone', 'pending'),
      revocation('gone', 'shared'),
      revocation('live', 'manual'),
    ],
  });

  const posted: unknown[] = [];
  const broker = { post: async (...request: unknown[]) => posted.push(request) };
  await new Promise((resolve) => {
    const once = {
      every: (_: number, job: (s: AbortSignal) => unknown) => resolve(job(new AbortController().signal)),
    };
    const settings = { retentionDays: 0 };
    const operations = new HistoryRepository(db);
    new Retention(
      settings as never,
      undefined as never,
      db,
      broker as never,
      once as never,
      operations,
    ).onApplicationBootstrap();
  });
  expect(posted).toEqual([
    ['/controller/connections/dismiss-revocation', { workspace_id: 'gone', id: reminder.id }],
  ]);
});
