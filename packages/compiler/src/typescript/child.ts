import { createRequire } from 'node:module';
import { json } from 'node:stream/consumers';
import { runInNewContext } from 'node:vm';
import { preload } from '@tokenward/sandbox/code-cache';

const saveCodeCache = preload(createRequire(import.meta.url).resolve('typescript'));
// Imported only now, because it loads TypeScript.
const { describeSources } = await import('./describe.js');

const sources = (await json(process.stdin)) as [file: string, text: string][];
const describe = () => describeSources(new Map(sources));
// The parent's timer comes first. This one ends a child whose parent was killed.
const timeout = 2 * Number(process.argv[2]);
process.stdout.write(JSON.stringify(runInNewContext('describe()', { describe }, { timeout })));
saveCodeCache();
