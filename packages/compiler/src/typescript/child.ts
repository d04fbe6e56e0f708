import { json } from 'node:stream/consumers';
import { runInNewContext } from 'node:vm';
import { describeSources } from './describe.js';

const sources = (await json(process.stdin)) as [file: string, text: string][];
const describe = () => describeSources(new Map(sources));
// The parent's timer comes first. This one ends a child whose parent was killed.
const timeout = 2 * Number(process.argv[2]);
process.stdout.write(JSON.stringify(runInNewContext('describe()', { describe }, { timeout })));
