import { beforeAll, describe, expect, it } from '@jest/globals';
import { project } from '../support/client.js';
import { gate, until } from '../support/processes.js';
import { useWorld } from '../support/world.js';
import { API, json, usePlanner } from './planner.js';

const world = useWorld();
const { run } = usePlanner(world);
const EXAMPLE = { host: 'api.example.com' };
const read = { call: `GET ${API}/list` };

describe('a format 2 attempt', () => {
  it('has eight calls under way, while the rest wait', async () => {
    const held = gate();
    let [open, most] = [0, 0];
    const reply = async () => {
      most = Math.max(most, ++open);
      await held.opened;
      open--;
      return json(200, {});
    };
    const { result } = await world.intercepting(EXAMPLE, reply, async () => {
      const running = run([{ all: Array(20).fill([read]) }]);
      await until(() => open >= 8);
      held.open();
      return running;
    });
    expect([most, result.replies]).toEqual([8, Array(20).fill('200')]);
  });

  it('repeats a read after a 503, unless the wait would outlast it', async () => {
    const after = (seconds: string) => {
      const statuses = [503, 200];
      const reply = () => json(statuses.shift()!, {}, { 'retry-after': seconds });
      return world.intercepting(EXAMPLE, reply, async () => (await run([read])).result.replies);
    };
    expect([await after('0'), await after('120')]).toEqual([['200'], ['503']]);
  });
});

describe('an Action that declares its limits', () => {
  const source = `import { action, type Context } from '@tokenward/sdk';
export const run = action(
  { description: 'Use up a limit.', effect: 'read_only', limits: LIMITS },
  async ({ use }: { use: string }, ctx: Context): Promise<{ length: number }> => {
    for (let i = 0; use === 'calls'; i++) await ctx.fetch('GET', 'https://elsewhere.example.com/').catch(() => null);
    if (use === 'sleep') await new Promise((resolve) => setTimeout(() => resolve(null), 1_100));
    while (use === 'processor');
    return { length: use === 'reply' ? (await ctx.fetch('GET', '${API}/big')).body.length : 0 };
  },
);`;
  beforeAll(
    async () =>
      void (await world.install(
        await project('planner', {
          'actions/greedy.ts': source.replace('LIMITS', '{ calls: 210 }'),
          'actions/brief.ts': source.replace('LIMITS', '{ cpuSeconds: 1 }'),
        }),
      )),
  );
  const use = (what: string, action = 'greedy') => world.agent.call(`planner/${action}`, { use: what });

  it('gets those, and its sleep is free', async () => {
    const [calls, processor, sleep] = await Promise.all([
      use('calls'),
      use('processor', 'brief'),
      use('sleep', 'brief'),
    ]);
    expect(calls.error.message).toContain('more than 210 provider calls');
    expect(processor.error).toEqual({ code: 'timed_out', message: expect.stringContaining('1000 ms') });
    expect(sleep.status).toBe('succeeded');
  });

  it('keeps the limit of 16 MiB on a reply', async () => {
    const replying = (bytes: number) =>
      world.intercepting(
        EXAMPLE,
        () => ({ status: 200, body: 'x'.repeat(bytes) }),
        () => use('reply'),
      );
    expect((await replying(2 ** 24)).result).toEqual({ length: 2 ** 24 });
    expect((await replying(2 ** 24 + 1)).status).toBe('failed');
  });
});
