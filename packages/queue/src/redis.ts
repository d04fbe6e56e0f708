import type { Secret } from '@tokenward/contracts';
import { Queue } from 'bullmq';
import { Redis, type RedisOptions } from 'ioredis';
import type { QueueBackend } from './backend.js';
import { RedisWorker } from './redis-worker.js';

const COMMAND_TIMEOUT_MS = 5_000;
const COUNT =
  "local n = redis.call('INCR', KEYS[1]) if n == 1 then redis.call('EXPIRE', KEYS[1], ARGV[1]) end return n";

export function redisBackend(url: Secret, prefix: string): QueueBackend {
  return (onError) => {
    const clients: Redis[] = [];
    const connect = (options: RedisOptions): Redis => {
      const client = new Redis(url.reveal(), { retryStrategy: () => 250, ...options }).on('error', onError);
      clients.push(client);
      return client;
    };
    // Senders give up, so that callers fail closed; consumers wait for Redis to come back.
    const commands = connect({ commandTimeout: COMMAND_TIMEOUT_MS, maxRetriesPerRequest: 8 });
    const patient = { maxRetriesPerRequest: null };
    const queues = new Map<string, Queue>();
    const channel = `${prefix}:wake`;

    function producer(name: string): Queue {
      let queue = queues.get(name);
      if (!queue) {
        queue = new Queue(name, {
          connection: commands,
          prefix,
          skipWaitingForReady: true,
          skipVersionCheck: true,
          streams: { events: { maxLen: 100 } },
        }).on('error', onError);
        queues.set(name, queue);
      }
      return queue;
    }

    return {
      producer,
      async consume(name, options, handle) {
        await commands.ping();
        const worker = new RedisWorker(name, (job) => handle(job.data), {
          ...options,
          connection: connect(patient),
          prefix,
        });
        await worker.on('error', onError).waitUntilReady();
        return worker;
      },
      hasConsumer: async (name) => (await producer(name).getWorkersCount()) > 0,
      async broadcast(topic) {
        await commands.publish(channel, topic);
      },
      async listen(listener) {
        await commands.ping();
        await connect(patient)
          .on('message', (_channel, topic) => listener(topic))
          .subscribe(channel);
      },
      count: async (key, seconds) => Number(await commands.eval(COUNT, 1, `${prefix}:count:${key}`, seconds)),
      async close() {
        await Promise.all([...queues.values()].map((queue) => queue.close()));
        for (const client of clients) client.disconnect();
      },
    };
  };
}
