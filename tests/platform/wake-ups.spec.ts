import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from '@jest/globals';
import { Secret } from '@tokenward/contracts';
import { redisBackend } from '@tokenward/queue';
import fc from 'fast-check';
import { forgetRedis } from '../support/platform.js';
import { until } from '../support/processes.js';
import { onServers } from '../support/servers.js';

onServers('consumers on Redis', () => {
  it.each([1, 2])('get every job of every burst once: %d of them', async (count) => {
    const prefix = `test-${randomUUID()}`;
    const link = (await redisBackend(new Secret(process.env.REDIS_URL!), prefix))(() => {});
    const handled: unknown[] = [];
    const consumers = await Promise.all(
      Array.from({ length: count }, () => link.consume('invocations', async (n) => void handled.push(n))),
    );
    try {
      let sent = 0;
      for (const gaps of fc.sample(fc.array(fc.nat(3), { minLength: 1, maxLength: 6 }), {
        seed: 7,
        numRuns: 20,
      })) {
        for (const gapMs of gaps) {
          if (gapMs > 0) await sleep(gapMs);
          await link.add('invocations', sent++);
        }
        await until(() => handled.length >= sent);
      }
      expect([handled.length, new Set(handled).size]).toEqual([sent, sent]);
    } finally {
      await Promise.all(consumers.map((consumer) => consumer.close()));
      await link.close();
      await forgetRedis(prefix);
    }
  });
});
