import { EventEmitter } from 'node:events';
import { createPostgresBackend, Queue, Worker } from 'bullmq';
import type { Closable, Producer, QueueBackend } from './backend.js';

/** Queues in the embedded database, for apps that share one process and so one backend. */
export async function embeddedBackend(databaseUrl: string): Promise<QueueBackend> {
  const connection = { connectionString: databaseUrl, max: 2 };
  // The embedded database has one session, whose advisory locks exclude nobody: migrate before anybody connects.
  const migrator = new Queue(
    'migrations',
    { connection: { ...connection, migrate: true } },
    createPostgresBackend,
  );
  await migrator.waitUntilReady();
  await migrator.close();

  const wakes = new EventEmitter();
  const consumed = new Set<string>();
  const counters = new Map<string, number>();

  return (onError) => {
    const queues = new Map<string, Producer & Closable>();
    return {
      producer(name) {
        const queue =
          queues.get(name) ?? new Queue(name, { connection }, createPostgresBackend).on('error', onError);
        queues.set(name, queue);
        return queue;
      },
      async consume(name, options, handle) {
        const worker = new Worker(
          name,
          (job) => handle(job.data),
          { ...options, connection },
          createPostgresBackend,
        );
        await worker.on('error', onError).waitUntilReady();
        consumed.add(name);
        return worker.on('closing', () => consumed.delete(name));
      },
      hasConsumer: async (name) => consumed.has(name),
      broadcast: async (topic) => void wakes.emit('wake', topic),
      listen: async (listener) => void wakes.on('wake', listener),
      async count(key, seconds) {
        const value = (counters.get(key) ?? 0) + 1;
        if (value === 1) setTimeout(() => counters.delete(key), seconds * 1000).unref();
        counters.set(key, value);
        return value;
      },
      async close() {
        await Promise.all([...queues.values()].map((queue) => queue.close()));
      },
    };
  };
}
