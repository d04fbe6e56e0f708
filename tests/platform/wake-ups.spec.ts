import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from '@jest/globals';
import { Secret } from '@tokenward/contracts';
import { redisBackend } from '@tokenward/queue';
import fc from 'fast-check';
import { forgetRedis } from '../support/platform.js';
import { until } from '../support/processes.js';
import { onServers } from '../support/servers.js';

const JOB = fc.record({
  gapMs: fc.nat(3),
  options: fc.constantFrom({}, { priority: 1 }, { priority: 2 }, { delay: 5 }),
});

onServers('consumers on Redis', () => {
  it.each([
    [1, 1, 0],
    [2, 4, 0],
    [2, 4, 10],
  ])(
    'miss no wake-up: %d of them, %d jobs at once, lingering %d ms',
    async (count, concurrency, lingerMs) => {
      const prefix = `test-${randomUUID()}`;
      const link = redisBackend(new Secret(process.env.REDIS_URL!), prefix)(() => {});
      const handled: unknown[] = [];
      // They would look for themselves only after the test had given up.
      const options = { concurrency, lingerMs, drainDelay: 600 };
      const consumers = await Promise.all(
        Array.from({ length: count }, () => link.consume('jobs', options, async (n) => void handled.push(n))),
      );
      try {
        let sent = 0;
        for (const burst of fc.sample(fc.array(JOB, { minLength: 1, maxLength: 6 }), {
          seed: 7,
          numRuns: 40,
        })) {
          for (const { gapMs, options } of burst) {
            if (gapMs > 0) await sleep(gapMs);
            await link.producer('jobs').add('job', sent++, { ...options, removeOnComplete: true });
          }
          await until(() => handled.length >= sent);
        }
        expect([handled.length, new Set(handled).size]).toEqual([sent, sent]);
      } finally {
        await Promise.all(consumers.map((consumer) => consumer.close()));
        await link.close();
        await forgetRedis(prefix);
      }
    },
  );
});
