// The build's last step: checks a typical Action, so that the code cache holds what checking one needs.
import { execFileSync } from 'node:child_process';
import { serialize } from 'node:v8';
import type { Job } from './describe.js';
import { childArguments } from './front-end.js';

const SOURCE = `
import { action, type Context, type Integer } from '@tokenward/sdk';
interface Input { /** A name. @maxLength 9 */ name: string; kind?: 'a' | 'b' }
export const run = action(
  { description: 'Count.', integrations: ['x'], effect: 'read_only' },
  async ({ name, kind = 'a' }: Input, ctx: Context): Promise<{ count: Integer; names: string[] }> => {
    const reply = await ctx.fetch('GET', \`https://example.com/\${encodeURIComponent(name)}\`);
    const [first, ...rest] = reply.json<{ items: { id: string }[] }>().items;
    if (!first) throw new Error('None.');
    let count = 0;
    for (const { id } of rest) count += id === kind ? 1 : (first?.id.length ?? 0);
    return { count, names: await Promise.all(rest.map(async (item) => item.id as string)) };
  },
);`;

const file = 'actions/count.ts';
const job: Job = { format: 2, files: new Map([[file, Buffer.from(SOURCE)]]), actions: [file] };
// V8 takes bytecode only from a process with the same flags.
execFileSync(process.execPath, [...childArguments(), 'warm-up'], { env: {}, input: serialize(job) });
