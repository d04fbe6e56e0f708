import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, it, jest } from '@jest/globals';
import { connect, query, remove, scratchFolder, until, watchOpenFiles } from '../test/support.js';
import { RESERVE_BYTES } from './disk.js';
import { DataFolderError, type EmbeddedDatabase, startEmbeddedDatabase } from './index.js';

const root = scratchFolder();
afterAll(() => remove(root));

/** What the disk says is free, and the files that it refuses to write all the same. */
let disk: { free?: number; refuses?: RegExp } = {};

beforeAll(() => {
  const pathOf = watchOpenFiles();
  const { statfsSync, writeSync } = fs;
  jest
    .spyOn(fs, 'statfsSync')
    .mockImplementation((path) => ({ ...statfsSync(path), bsize: 1, bavail: disk.free ?? RESERVE_BYTES }));
  jest.spyOn(fs, 'writeSync').mockImplementation((...args) => {
    if (!disk.refuses?.test(pathOf(args[0]))) return writeSync(...args);
    throw Object.assign(new Error('ENOSPC: no space left on device, write'), { code: 'ENOSPC' });
  });
});
afterEach(() => void (disk = {}));
afterAll(() => void jest.restoreAllMocks());

describe('a disk that fills while the database runs', () => {
  let database: EmbeddedDatabase;
  const run = (sql: string) => query(database.url, sql);
  const failure = (sql: string) =>
    run(sql).then(
      () => undefined,
      ({ code }) => code,
    );

  beforeAll(async () => {
    database = await startEmbeddedDatabase(join(root, 'running'));
    await run('CREATE TABLE item AS SELECT 1 AS n');
  });
  afterAll(() => database.close());

  it('makes it read-only below the reserve, until there is room again', async () => {
    disk = { free: RESERVE_BYTES - 1 };
    expect(await run('SHOW transaction_read_only')).toEqual(['on']);
    expect(await failure('UPDATE item SET n = 1')).toBe('25006');
    expect(await run('SELECT n FROM item')).toEqual([1]);

    disk = {};
    expect(await run('SHOW transaction_read_only')).toEqual(['off']);
    expect(await failure('UPDATE item SET n = 1')).toBeUndefined();
  });

  it('is not filled further by reading', async () => {
    await run('CREATE TABLE unread (n int); INSERT INTO unread SELECT generate_series(1, 30000)');
    for (let n = 0; n < 2; n++) await run('UPDATE item SET n = 1; SELECT pg_switch_wal()');
    const [before] = await run('SELECT pg_current_wal_insert_lsn()');
    const [logged] = await run(
      `SELECT sum(n) FROM unread; SELECT (pg_current_wal_insert_lsn() - '${before}')::int`,
    );
    // The table takes a megabyte.
    expect(logged).toBeLessThan(200_000);
  });

  it('fails only the statement that cannot grow a table', async () => {
    const client = await connect(database.url);
    await client.query('CREATE TABLE grown (n int)');
    disk = { refuses: /\/base\// };
    const insert = 'INSERT INTO grown VALUES (1)';
    await expect(client.query(insert)).rejects.toMatchObject({ code: '53100' });
    disk = {};
    await client.query(insert).finally(() => client.end());
  });

  it('does not trouble clients with a checkpoint that fails', async () => {
    disk = { refuses: /\/base\// };
    for (let n = 0; n < 3; n++) await run('UPDATE item SET n = 1; SELECT pg_switch_wal()');
    expect(await failure('CHECKPOINT')).toBe('53100');
    expect(await run('SELECT n FROM item')).toEqual([1]);
  });

  it('gives errors while the log cannot be written, and then comes back with all that was committed', async () => {
    const id = await run('SHOW tokenward.folder_id');
    const [idle, prepared] = await Promise.all([connect(database.url), connect(database.url)]);
    await prepared.query({ name: 'lost', text: 'SELECT 1' });
    const hungUp = once(prepared, 'error');
    await run('INSERT INTO item VALUES (2); CHECKPOINT');

    disk = { free: RESERVE_BYTES, refuses: /\/running\// };
    const writer = await connect(database.url);
    await expect(writer.query('INSERT INTO item VALUES ($1)', [3])).rejects.toMatchObject({ code: '53100' });
    expect(await hungUp).toMatchObject([{ code: '53100' }]);
    expect(await Promise.all(['SELECT 1', 'SELECT 2'].map(failure))).toEqual(['53100', '53100']);

    disk = {};
    // Skips the pause that follows a failed start.
    const now = performance.now.bind(performance);
    jest.spyOn(performance, 'now').mockImplementation(() => now() + 60_000);
    await until(async () => !(await failure('INSERT INTO item VALUES (4)')));
    const { rows } = await idle.query('SELECT n FROM item ORDER BY n').finally(() => idle.end());
    expect(rows).toEqual([{ n: 1 }, { n: 2 }, { n: 4 }]);
    expect(await run('SHOW tokenward.folder_id')).toEqual(id);
  });
});

it('names a full disk at start, and opens for reading once there is a little room', async () => {
  const folder = join(root, 'starting');
  disk = { refuses: /\/postgres\// };
  const refusal = startEmbeddedDatabase(folder);
  await expect(refusal).rejects.toBeInstanceOf(DataFolderError);
  await expect(refusal).rejects.toThrow(/^The data folder .* cannot be opened: the disk is full \(.*\)\.$/);

  disk = { free: 2 ** 20 };
  const { url, close } = await startEmbeddedDatabase(folder);
  expect(await query(url, 'SHOW transaction_read_only').finally(close)).toEqual(['on']);
});
