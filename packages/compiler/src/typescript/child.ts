import { buffer } from 'node:stream/consumers';
import { deserialize, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { saveCodeCache } from './code-cache.js';
import { describeJob, type Job } from './describe.js';

/** A smaller job ends before the optimizing compiler has paid for itself. */
const LARGE_JOB_BYTES = 256 * 1024;

const sent = await buffer(process.stdin);
const isWarmUp = process.argv[3] === 'warm-up';
if (sent.length < LARGE_JOB_BYTES && !isWarmUp) setFlagsFromString('--no-opt');
const job = deserialize(sent) as Job;
const describe = () => describeJob(job);
// The parent's timer comes first. This one ends a child whose parent was killed.
const timeout = 2 * Number(process.argv[2]);
process.stdout.write(JSON.stringify(runInNewContext('describe()', { describe }, { timeout })));
if (isWarmUp) saveCodeCache();
