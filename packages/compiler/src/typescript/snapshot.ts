// What runs before the child's heap is saved: a typical check, so that all that one needs is loaded and compiled.
import { startupSnapshot } from 'node:v8';
import { describeJob } from './describe.js';
import { serve } from './serve.js';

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
for (const format of [1, 2] as const)
  describeJob({ format, files: new Map([[file, Buffer.from(SOURCE)]]), actions: [file] });
startupSnapshot.setDeserializeMainFunction(() => void serve());
