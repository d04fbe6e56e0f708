import fs from 'node:fs';
import { join, relative } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, it, jest } from '@jest/globals';
import pg from 'pg';
import { query, remove, scratchFolder, until, watchOpenFiles } from '../test/support.js';
import { ensureCluster } from './cluster.js';
import { Engine } from './engine.js';
import { startEmbeddedDatabase } from './index.js';
import { FromClient, message } from './wire.js';

const root = scratchFolder();
const WAL_FILE = /^data\/postgres\/pg_wal\/[\dA-F]{24}$/;
const COMMIT_WITHOUT_WAITING =
  'BEGIN; SET LOCAL synchronous_commit = off; INSERT INTO item VALUES (1); COMMIT';
let synced: string[] = [];
let pathOf: ReturnType<typeof watchOpenFiles>;

beforeAll(() => {
  pathOf = watchOpenFiles();
  for (const sync of ['fsyncSync', 'fdatasyncSync'] as const)
    jest.spyOn(fs, sync).mockImplementation((file) => void synced.push(relative(root, pathOf(file))));
});
beforeEach(() => void (synced = []));
afterAll(() => {
  jest.restoreAllMocks();
  remove(root);
});

it('syncs a new cluster before it gets its name, and then the name', async () => {
  await (await startEmbeddedDatabase(join(root, 'data'))).close();
  const draft = 'data/postgres.draft';
  expect(synced).toEqual(
    expect.arrayContaining(['', `${draft}/global/pg_control`, `${draft}/base/5`, `${draft}/base/5/1259`]),
  );
  expect(synced[synced.indexOf(draft) + 1]).toBe('data');
});

it('syncs a commit that did not wait, even if no other follows', async () => {
  const { url, close } = await startEmbeddedDatabase(join(root, 'data'));
  await query(url, 'CREATE TABLE IF NOT EXISTS item (n int)');
  await query(url, COMMIT_WITHOUT_WAITING);
  synced = [];
  await until(() => synced.some((path) => WAL_FILE.test(path))).finally(close);
});

describe('commits that come together', () => {
  async function commitTogether() {
    const { url, close } = await startEmbeddedDatabase(join(root, 'data'));
    await query(url, 'CREATE TABLE IF NOT EXISTS item (n int)');
    const clients = [1, 2, 3, 4].map(() => new pg.Client(url).on('error', () => undefined));
    await Promise.all(clients.map((client) => client.connect()));
    synced = [];
    const commit = (client: pg.Client) =>
      client.query('INSERT INTO item VALUES (1)').then(
        () => synced.filter((path) => WAL_FILE.test(path)).length,
        ({ code }) => code,
      );
    return { url, close, commitAll: () => Promise.all(clients.map(commit)) };
  }

  it('share one sync, and none is acknowledged before it', async () => {
    const { close, commitAll } = await commitTogether();
    expect(await commitAll().finally(close)).toEqual([1, 1, 1, 1]);
  });

  it('are all told that the connection is lost if it fails, and the database starts again', async () => {
    const { url, close, commitAll } = await commitTogether();
    jest.mocked(fs.fdatasyncSync).mockImplementationOnce(() => {
      throw Object.assign(new Error('no space left'), { code: 'ENOSPC' });
    });
    expect(await commitAll()).toEqual(['57P03', '57P03', '57P03', '57P03']);
    expect(await query(url, 'SELECT 1').finally(close)).toEqual([1]);
  });
});

// Without the server, whose own flush could come at any moment.
describe('the engine', () => {
  let engine: Engine;
  beforeAll(async () => {
    fs.mkdirSync(join(root, 'data'), { recursive: true });
    engine = await Engine.start(ensureCluster(join(root, 'data')));
    await engine.query('CREATE TABLE IF NOT EXISTS item (n int)');
  });
  afterAll(() => engine.close());

  it('syncs the log before it acknowledges a commit', async () => {
    await engine.query('INSERT INTO item VALUES (1)');
    expect(synced).toEqual([expect.stringMatching(WAL_FILE)]);
  });

  it('syncs nothing for a read, or for a commit that asks not to wait', async () => {
    await engine.query('SELECT n FROM item');
    await engine.query(COMMIT_WITHOUT_WAITING);
    expect(synced).toEqual([]);
  });

  it('syncs tables and folders at a checkpoint', async () => {
    const [table] = await engine.query("INSERT INTO item VALUES (1); SELECT pg_relation_filepath('item')");
    await engine.query('CHECKPOINT');
    expect(synced).toEqual(
      expect.arrayContaining([table, 'global/pg_control', 'pg_xact'].map((path) => `data/postgres/${path}`)),
    );
  });

  it('syncs the log before it writes a page that the log describes', async () => {
    const writes = jest.spyOn(fs, 'writeSync');
    await engine.run([message(FromClient.query, 'INSERT INTO item VALUES (1)\0')]);
    expect([synced, engine.isSynced]).toEqual([[], false]);
    writes.mockClear();
    jest.mocked(fs.fdatasyncSync).mockClear();
    await engine.run([message(FromClient.query, 'CHECKPOINT\0')]);
    const first = writes.mock.calls.findIndex(([file]) => !WAL_FILE.test(relative(root, pathOf(file))));
    expect(jest.mocked(fs.fdatasyncSync).mock.invocationCallOrder[0]).toBeLessThan(
      writes.mock.invocationCallOrder[first]!,
    );
  });

  it('stops rather than acknowledge a commit whose sync failed, whatever the error', async () => {
    jest.mocked(fs.fdatasyncSync).mockImplementationOnce(() => {
      throw Object.assign(new Error(), { code: 'Unknown system error -122' });
    });
    await expect(engine.query('INSERT INTO item VALUES (1)')).rejects.toMatchObject({
      code: 'Unknown system error -122',
    });
    expect(engine.running).toBe(false);
  });
});
