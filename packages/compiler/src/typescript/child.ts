import { buffer } from 'node:stream/consumers';
import { deserialize } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { describeJob, type Job } from './describe.js';

const job = deserialize(await buffer(process.stdin)) as Job;
const describe = () => describeJob(job);
// The parent's timer comes first. This one ends a child whose parent was killed.
const timeout = 2 * Number(process.argv[2]);
process.stdout.write(JSON.stringify(runInNewContext('describe()', { describe }, { timeout })));
