import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';
import { afterAll, afterEach, beforeAll, describe, expect, it, jest } from '@jest/globals';
import { query, remove, scratchFolder } from '../test/support.js';
import { ensureCluster } from './cluster.js';
import { Engine } from './engine.js';
import { dropMarkersIfRestored, identifyFolder } from './folder-id.js';
import { startEmbeddedDatabase } from './index.js';
import { walFiles } from './wal.js';

const root = scratchFolder();
afterAll(() => remove(root));

const shell = (command: string) => execFileSync('sh', ['-ec', command], { cwd: root });
const folderId = async (url: string) =>
  (await query(url, "SELECT current_setting('tokenward.folder_id', true)"))[0];

async function idAtStart(name: string) {
  const { url, close } = await startEmbeddedDatabase(join(root, name));
  return folderId(url).finally(close);
}

it('gives a folder of release 0.1.0 an id, which a move keeps and a copy changes once', async () => {
  const archive = fs.readFileSync(new URL('../../../tests/upgrade/0.1.0/embedded.tar.br', import.meta.url));
  execFileSync('tar', ['-xf', '-'], { cwd: root, input: brotliDecompressSync(archive) });
  const { url, close } = await startEmbeddedDatabase(join(root, 'database'));
  const [id, workspaces] = await Promise.all([
    folderId(url),
    query(url, 'SELECT id FROM workspaces'),
  ]).finally(close);
  expect(id).toMatch(/^[\da-f-]{36}$/);
  expect(workspaces).not.toEqual([]);

  shell('mv database moved');
  expect(await idAtStart('moved')).toBe(id);

  shell('cp -a moved copied');
  const copyId = await idAtStart('copied');
  expect(copyId).not.toBe(id);
  expect(await idAtStart('copied')).toBe(copyId);
});

it('changes the id when a backup made while running is put back by a tool that skips unchanged files', async () => {
  const { url, close } = await startEmbeddedDatabase(join(root, 'live'));
  const id = await folderId(url);
  shell('cp -a live backup');
  await query(url, 'CREATE TABLE later ()').finally(close);

  // All that `rsync -a` would replace. The marker has not changed since the backup, so it is not among them.
  shell('for part in pg_wal global base pg_xact; do cp -a backup/postgres/$part live/postgres/; done');
  expect(await idAtStart('live')).not.toBe(id);
});

// One engine serves all of these, to save a start for each.
describe('the marker', () => {
  let cluster: string;
  let engine: Engine;
  const markers = () => fs.readdirSync(cluster).filter((name) => name.includes('marker'));
  const identify = () => {
    dropMarkersIfRestored(cluster);
    return identifyFolder(engine, cluster);
  };

  beforeAll(async () => {
    shell('mkdir data');
    cluster = ensureCluster(join(root, 'data'));
    engine = await Engine.start(cluster);
  });
  afterEach(() => void jest.restoreAllMocks());
  afterAll(() => engine.close());

  it.each([
    [
      'written over in place',
      'mkdir -p aside; cp -a data/postgres/*marker* aside; cp -a aside/. data/postgres',
    ],
    ['unpacked from an archive', 'tar -cf marker.tar data/postgres/*marker*; tar -xf marker.tar'],
    ['missing', 'rm data/postgres/*marker*'],
  ])('changes the id, once, when it is %s', async (_, restore) => {
    const before = await identify();
    shell(restore);
    const after = await identify();
    expect(after).not.toBe(before);
    expect(await identify()).toBe(after);
  });

  it.each(['before', 'after'])('keeps the id through a crash just %s a new one is stored', async (moment) => {
    const id = await identify();
    const run = engine.query.bind(engine);
    const crash = jest.spyOn(engine, 'query').mockImplementation(async (sql) => {
      if (!sql.includes('INSERT')) return run(sql);
      if (moment === 'after') await run(sql);
      throw new Error('crash');
    });
    await expect(identify()).rejects.toThrow('crash');
    crash.mockRestore();
    expect(await identify()).toBe(id);
    expect(markers()).toHaveLength(1);
  });

  it('does not take a new log file that a crash left blank for a restored one', async () => {
    const id = await identify();
    const next = `${walFiles(cluster).at(-1)!.slice(0, -2)}FF`;
    shell(`head -c 8192 /dev/zero > blank; touch -t 202001010000 blank; mv blank '${next}'`);
    expect(await identify()).toBe(id);

    // With content it does count, and only once.
    shell(`echo log > '${next}'; touch -t 202001010000 '${next}'`);
    const restoredId = await identify();
    expect(restoredId).not.toBe(id);
    expect(await identify()).toBe(restoredId);
  });
});
