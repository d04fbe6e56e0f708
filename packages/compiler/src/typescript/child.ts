import { json } from 'node:stream/consumers';
import { describeSources } from './describe.js';

const sources = (await json(process.stdin)) as [file: string, text: string][];
process.stdout.write(JSON.stringify(describeSources(new Map(sources))));
