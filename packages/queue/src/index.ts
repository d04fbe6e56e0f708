export type { QueueBackend } from './backend.js';
export * from './embedded.js';
export * from './queues.js';
export * from './redis.js';
