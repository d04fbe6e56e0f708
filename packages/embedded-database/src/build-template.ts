// Run by the build, so that a first start only has to unpack a cluster: creating one takes seconds.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { packTemplate } from './template.js';

const cluster = mkdtempSync(join(tmpdir(), 'tokenward-template-'));
try {
  const engine = await PGlite.create(cluster);
  // Only one database is ever served, and these two would be most of the files to write and sync.
  for (const name of ['template0', 'template1']) {
    await engine.exec(`ALTER DATABASE ${name} IS_TEMPLATE false`);
    await engine.exec(`DROP DATABASE ${name}`);
  }
  await engine.close();
  packTemplate(cluster);
} finally {
  rmSync(cluster, { recursive: true });
}
