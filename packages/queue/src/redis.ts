import { setTimeout as sleep } from 'node:timers/promises';
import type { Secret } from '@tokenward/contracts';
import { DelayedError, type Job, type JobsOptions, Queue, Worker } from 'bullmq';
import { Redis, type RedisOptions } from 'ioredis';
import { RateLimiterRedis } from 'rate-limiter-flexible';
import { Allowances } from './allowances.js';
import { laterMs, type QueueBackend, type QueueName, RATE_WINDOW_SECONDS } from './backend.js';

const COMMAND_TIMEOUT_MS = 5_000;
/** A report waits out a database outage of about a day. */
const REPORT_TRIES = 40_000;

const FORGET = { removeOnComplete: true, removeOnFail: true, stackTraceLimit: 0 };
const JOBS: Record<QueueName, JobsOptions> = {
  invocations: FORGET,
  results: { ...FORGET, attempts: REPORT_TRIES, backoff: { type: 'fixed', delay: 2_000 } },
  audit: {},
};

/** A job whose worker died is handed out again within about ten seconds. */
const LOCKS = { lockDuration: 6_000, stalledInterval: 2_000 };
const WORKERS = {
  // Far more than Team runs at once, so that it can see a quiet caller's job behind a busy one's.
  invocations: { ...LOCKS, concurrency: 2_048, maxStalledCount: 3 },
  results: { ...LOCKS, concurrency: 256, maxStalledCount: REPORT_TRIES },
};
const AUDIT_BATCH = { jobs: 500, everyMs: 250 };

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
    const blocking = { maxRetriesPerRequest: null };
    const [channel, watermark] = [`${prefix}:wake`, `${prefix}:watermark`];

    const open = (name: QueueName): Queue =>
      new Queue(name, {
        connection: commands,
        prefix,
        defaultJobOptions: JOBS[name],
        skipWaitingForReady: true,
        skipVersionCheck: true,
        streams: { events: { maxLen: 100 } },
      }).on('error', onError);
    const queues = { invocations: open('invocations'), results: open('results'), audit: open('audit') };

    /** Nobody waits for an audit event, so they are read in batches. Two Controllers may read the same one. */
    async function readAudit(handle: (batch: unknown[]) => Promise<void>): Promise<number> {
      const jobs = await queues.audit.getWaiting(0, AUDIT_BATCH.jobs - 1);
      await handle(jobs.map((job) => job.data));
      await Promise.all(jobs.map((job) => job.remove()));
      return jobs.length;
    }

    const limiter = new RateLimiterRedis({
      storeClient: commands,
      keyPrefix: `${prefix}:count`,
      points: 1,
      duration: RATE_WINDOW_SECONDS,
    });
    const allowances = new Allowances((key, points) => limiter.penalty(key, points));

    return {
      durable: true,
      // While Redis is away, a call is refused here, and not accepted only to wait.
      count: (key, limit) =>
        limit && commands.status === 'ready' ? allowances.count(key, limit) : limiter.penalty(key),
      add: async (name, data) => void (await queues[name].add(name, data)),
      async consume(name, handle) {
        await commands.ping();
        const process = async (job: Job, token?: string): Promise<void> => {
          const handled = await handle(job.data).catch(() => {
            // BullMQ stores the reason with the job, so it gets none.
            throw new Error('See the log.');
          });
          if (handled !== 'later') return;
          await job.moveToDelayed(Date.now() + laterMs(), token);
          throw new DelayedError();
        };
        const worker = new Worker(name, process, { ...WORKERS[name], connection: connect(blocking), prefix });
        await worker.on('error', onError).waitUntilReady();
        return worker;
      },
      consumeAudit(handle) {
        let closed = false;
        const reading = (async () => {
          while (!closed) {
            if ((await readAudit(handle).catch(onError)) !== AUDIT_BATCH.jobs)
              await sleep(AUDIT_BATCH.everyMs);
          }
        })();
        return { close: () => ((closed = true), reading) };
      },
      hasConsumer: async (name) => (await queues[name].getWorkersCount()) > 0,
      depth: (name) => queues[name].getJobCountByTypes('waiting', 'delayed', 'active'),
      // The score of a sorted set's one member, because `ZADD GT` never lowers it.
      watermark: () =>
        commands.zscore(watermark, 'at').then((score) => (score === null ? undefined : Number(score))),
      raiseWatermark: async (to) => void (await commands.zadd(watermark, 'GT', to, 'at')),
      broadcast: async (topic) => void (await commands.publish(channel, topic)),
      async listen(listener) {
        await commands.ping();
        await connect(blocking)
          .on('message', (_channel, topic) => listener(topic))
          .subscribe(channel);
      },
      async close() {
        await Promise.all(Object.values(queues).map((queue) => queue.close()));
        for (const client of clients) client.disconnect();
      },
    };
  };
}
