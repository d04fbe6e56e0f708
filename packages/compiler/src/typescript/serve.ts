import { deserialize, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { describeJob, type Job } from './describe.js';

/** A smaller job ends before the optimizing compiler has paid for itself. */
const LARGE_JOB_BYTES = 256 * 1024;

/** The child's whole life: a job on stdin, and its report on stdout. */
export async function serve(): Promise<void> {
  const sent = Buffer.concat(await process.stdin.toArray());
  if (sent.length < LARGE_JOB_BYTES) setFlagsFromString('--no-opt');
  const describe = () => describeJob(deserialize(sent) as Job);
  // The parent's timer comes first. This one ends a child whose parent was killed.
  const timeout = 2 * Number(process.argv.at(-1));
  process.stdout.write(JSON.stringify(runInNewContext('describe()', { describe }, { timeout })));
}
