import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { migrate } from '@tokenward/database';
import { diffSchemas } from '../../packages/database/scripts/schema-diff.js';
import { inRepo } from '../support/processes.js';
import { emptyDatabase, HAS_SERVERS, query, type TestDatabase } from '../support/servers.js';

const CATALOG = `
  SELECT concat_ws(' ', table_name, column_name, udt_name, is_nullable, column_default) AS line
    FROM information_schema.columns WHERE table_schema = 'public' AND table_name <> '_prisma_migrations'
  UNION SELECT indexdef FROM pg_indexes WHERE schemaname = 'public' AND tablename <> '_prisma_migrations'
  UNION SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f'
  UNION SELECT enumtypid::regtype || ' ' || enumlabel FROM pg_enum ORDER BY 1`;

describe('the migrations', () => {
  const folder = mkdtempSync(join(tmpdir(), 'tw-'));
  let database: TestDatabase;
  beforeAll(async () => void (database = await emptyDatabase()));
  afterAll(() => database.close().then(() => rmSync(folder, { recursive: true })));

  it('apply once, however many apps start together', async () => {
    const runs = await Promise.all(Array.from({ length: HAS_SERVERS ? 3 : 1 }, () => migrate(database.url)));
    expect(runs.flat().filter((name) => name === '0001_initial')).toHaveLength(1);
    expect(await migrate(database.url)).toEqual([]);
  });

  it('refuse a database that is newer, or a migration that was edited', async () => {
    const from = pathToFileURL(`${folder}/`);
    await expect(migrate(database.url, from)).rejects.toThrow('newer Tokenward');
    cpSync(inRepo('prisma/migrations'), folder, { recursive: true });
    mkdirSync(join(folder, '9999_broken'));
    writeFileSync(join(folder, '9999_broken/migration.sql'), 'DROP TABLE guesses; SELECT nonsense');
    await expect(migrate(database.url, from)).rejects.toThrow('nonsense');
    expect(await query(database.url, 'SELECT * FROM guesses')).toEqual([]);
    writeFileSync(join(folder, '0001_initial/migration.sql'), '');
    await expect(migrate(database.url, from)).rejects.toThrow('was changed');
  });

  it('give exactly the Prisma schema', async () => {
    const migrated = await query(database.url, CATALOG);
    await query(
      database.url,
      `DROP SCHEMA public CASCADE; ${await diffSchemas('', readFileSync(inRepo('prisma/schema.prisma'), 'utf8'))}`,
    );
    expect(migrated).toEqual(await query(database.url, CATALOG));
  });

  it("take the operator's role from one whom 0.1.0 had removed from every workspace", async () => {
    const first = join(folder, 'first');
    cpSync(inRepo('prisma/migrations/0001_initial'), join(first, '0001_initial'), { recursive: true });
    await query(database.url, 'DROP SCHEMA public CASCADE; CREATE SCHEMA public');
    await migrate(database.url, pathToFileURL(`${first}/`));
    await query(
      database.url,
      `INSERT INTO people (id, email, password_hash, operator)
         SELECT gen_random_uuid(), email, '', true FROM unnest('{here,gone}'::text[]) email;
       INSERT INTO workspaces (id, name) VALUES ('w', '');
       INSERT INTO memberships (workspace_id, person_id, role) SELECT 'w', id, 'owner' FROM people WHERE email = 'here'`,
    );
    await migrate(database.url);
    expect(await query(database.url, 'SELECT email FROM people WHERE operator')).toEqual([{ email: 'here' }]);
    expect(
      await query(database.url, 'SELECT type, details::json FROM outbox ORDER BY position'),
    ).toMatchObject([
      { type: 'installation.created' },
      { type: 'operator.removed', details: { email: 'gone' } },
    ]);
  });
});
