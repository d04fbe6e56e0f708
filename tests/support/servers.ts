import { describe } from '@jest/globals';
import { HAS_SERVERS } from './database.js';

export * from './database.js';

/** A suite for what only real servers can show. CI runs it in its second pass. */
export function onServers(name: string, suite: () => void): void {
  if (HAS_SERVERS) describe(name, suite);
  else describe.skip(`${name} (skipped: needs DATABASE_URL and REDIS_URL)`, suite);
}
