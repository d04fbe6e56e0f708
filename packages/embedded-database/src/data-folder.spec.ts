import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from '@jest/globals';
import { connect, query, remove, scratchFolder } from '../test/support.js';
import { ensureCluster } from './cluster.js';
import { lockDataFolder } from './data-folder.js';
import { DataFolderError, startEmbeddedDatabase } from './index.js';
import { listen } from './socket-server.js';

const root = scratchFolder();
afterAll(() => remove(root));

const socketDirOf = (url: string) => new URL(url).searchParams.get('host')!;

describe('the data folder', () => {
  it('recovers from a half-made start, refuses a second process, and keeps its rows and its id through a kill and a restart', async () => {
    const folder = join(root, 'a long name '.repeat(12));
    await mkdir(join(folder, 'postgres.draft'), { recursive: true });
    await writeFile(join(folder, 'postgres.draft', 'PG_VERSION'), '19\n');

    const script = `
      const { startEmbeddedDatabase } = await import(process.argv[1]);
      console.log((await startEmbeddedDatabase(process.argv[2])).url);`;
    const entry = new URL('../dist/index.js', import.meta.url).href;
    const owner = spawn(process.execPath, ['--input-type=module', '-e', script, entry, folder], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const exited = once(owner, 'exit');
    const url = String(await once(owner.stdout, 'data')).trim();
    try {
      expect((await stat(socketDirOf(url))).mode & 0o777).toBe(0o700);
      await query(url, "CREATE TABLE kept AS SELECT 1 AS n, current_setting('tokenward.folder_id') AS id");
      owner.kill('SIGSTOP');
      const refusal = startEmbeddedDatabase(folder);
      await expect(refusal).rejects.toBeInstanceOf(DataFolderError);
      await expect(refusal).rejects.toThrow(/^The data folder .* is in use by another process\.$/);
    } finally {
      owner.kill('SIGKILL');
      await exited;
    }

    // As a crash leaves it between creating the file and writing to it.
    await writeFile(join(folder, 'postgres', 'postmaster.pid'), '');
    const afterKill = await startEmbeddedDatabase(folder);
    await rm(socketDirOf(url), { recursive: true });
    await query(afterKill.url, "INSERT INTO kept VALUES (2, current_setting('tokenward.folder_id'))");
    const unfinished = await connect(afterKill.url);
    await unfinished.query('BEGIN; INSERT INTO kept VALUES (3)');
    await Promise.all([afterKill.close(), afterKill.close()]);
    expect(existsSync(socketDirOf(afterKill.url))).toBe(false);
    expect(await readdir(folder)).toEqual(['postgres']);

    const restarted = await startEmbeddedDatabase(folder);
    const rows = await query(
      restarted.url,
      "SELECT n FROM kept WHERE n = 3 OR id = current_setting('tokenward.folder_id') ORDER BY n",
    ).finally(restarted.close);
    expect(rows).toEqual([1, 2]);
  });

  it('names both versions when another PostgreSQL made it', async () => {
    const folder = join(root, 'old');
    await mkdir(join(folder, 'postgres'), { recursive: true });
    await writeFile(join(folder, 'postgres', 'PG_VERSION'), '16\n');
    await expect(startEmbeddedDatabase(folder)).rejects.toThrow(/made by PostgreSQL 16, .* PostgreSQL 19\.$/);
    expect(await readdir(folder)).toEqual(['postgres']);
  });

  it('names the cause in one line when it cannot be created', async () => {
    await writeFile(join(root, 'file'), '');
    const refusal = startEmbeddedDatabase(join(root, 'file', 'data'));
    await expect(refusal).rejects.toBeInstanceOf(DataFolderError);
    await expect(refusal).rejects.toThrow(
      /^The data folder .* cannot be opened: ENOTDIR: not a directory.*$/,
    );
  });

  it.each([
    ['PG_VERSION', /^The data folder .* cannot be opened: its file postgres\/PG_VERSION is damaged\.$/],
    [
      'global/pg_control',
      /^The data folder .* cannot be opened: could not read file "global\/pg_control".*$/,
    ],
  ])('names the cause in one line when %s is damaged', async (file, message) => {
    const folder = await mkdtemp(join(root, 'damaged-'));
    await writeFile(join(ensureCluster(folder), file), '');
    await expect(startEmbeddedDatabase(folder)).rejects.toThrow(message);
  });

  it('is never locked by two that start together', async () => {
    const folder = await mkdtemp(join(root, 'race-'));
    const socketPath = join(root, 'alive');
    const server = await listen(socketPath);
    for (let round = 0; round < 20; round++) {
      const outcomes = await Promise.allSettled([1, 2, 3].map(() => lockDataFolder(folder, socketPath)));
      const winners = outcomes.filter((outcome) => outcome.status === 'fulfilled');
      expect(winners.length).toBeLessThanOrEqual(1);
      await winners[0]?.value();
    }
    await server.close();
  });
});
