export type { Handled, QueueBackend } from './backend.js';
export * from './in-process.js';
export * from './queues.js';
export * from './redis.js';
