// One mode of the fault run, as main.ts starts it. It has a PostgreSQL and a Redis of its own, because it crashes them.
import { once } from 'node:events';
import { startServers } from '../support/own-servers.js';
import { Disk } from './disks.js';
import type { Options } from './options.js';

export interface Run extends Options {
  folder: string;
  whyNoDisks?: string;
}

const run: Run = JSON.parse(process.argv[2]!);
const disk = (name: string) => new Disk(run.folder, name, run.whyNoDisks);
const disks = { postgres: disk('postgres'), redis: disk('redis'), embedded: disk('embedded') };
const interrupted = Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal)));

const servers =
  run.mode === 'servers'
    ? await startServers({ postgres: disks.postgres.path, redis: disks.redis.path })
    : undefined;
// The tests' helpers read these when they are imported.
Object.assign(process.env, servers?.env);
const [{ Stage }, { play }] = [await import('./stage.js'), await import('./scenario.js')];
const stage = new Stage(disks, servers);
process.exitCode = 1;
try {
  const report = await Promise.race([play(stage, run), interrupted.then(() => undefined)]);
  if (report) console.log(JSON.stringify(report, null, 2));
  if (report && Object.keys(report.violations).length === 0) process.exitCode = 0;
} catch (error) {
  console.error(error);
} finally {
  await stage.close();
  // Agents may still be calling, if the run broke off.
  process.stdout.write('', () => process.exit());
}
