import { statSync } from 'node:fs';
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { afterAll, expect, it } from '@jest/globals';
import { query, remove, scratchFolder } from '../test/support.js';
import { startEmbeddedDatabase } from './index.js';
import { unpackTemplate } from './template.js';
import { walFiles } from './wal.js';

const folder = scratchFolder();
afterAll(() => remove(folder));

const cluster = join(folder, 'postgres');
const megabytes = () => walFiles(cluster).reduce((sum, file) => sum + statSync(file).size / 2 ** 20, 0);
/** Moves on to the next file, as 16 MB of changes would. */
const FILL_A_FILE = 'INSERT INTO item VALUES (1); SELECT pg_switch_wal()';

it('shrinks a log that has grown, keeps it within 48 MB, and loses no row', async () => {
  // PGlite's own settings, as release 0.1.0 used them.
  unpackTemplate(cluster);
  const unbounded = await PGlite.create(cluster);
  await unbounded.exec('CREATE TABLE item (n int)');
  for (let n = 0; n < 5; n++) await unbounded.exec(FILL_A_FILE);
  await unbounded.close();
  expect(megabytes()).toBeGreaterThan(48);

  const { url, close } = await startEmbeddedDatabase(folder);
  try {
    expect(megabytes()).toBe(16);
    for (let n = 0; n < 5; n++) {
      await query(url, FILL_A_FILE);
      expect(megabytes()).toBeLessThanOrEqual(48);
    }
    expect(await query(url, 'SELECT count(*)::int FROM item')).toEqual([10]);
  } finally {
    await close();
  }
});
