import type { Secret } from '@tokenward/contracts';
import type { QueueBackend } from './backend.js';

export type { Count, Handled, QueueBackend } from './backend.js';
export * from './batches.js';
export * from './in-process.js';
export * from './queues.js';

/** Its libraries are large, and an embedded installation has no use for them. */
export async function redisBackend(url: Secret, prefix: string): Promise<QueueBackend> {
  return (await import('./redis.js')).redisBackend(url, prefix);
}
