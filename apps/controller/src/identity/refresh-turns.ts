import { setTimeout as sleep } from 'node:timers/promises';
import { sha256 } from '@tokenward/schemas';
import { LRUCache } from 'lru-cache';

const TURN_MS = 1_000;
const LONGEST_WAIT_MS = 15_000;

/**
 * The official MCP clients refresh once for each call that gets a 401. Calls that were refused together would all send
 * the same refresh token, which counts as its theft. So refusals of one access token are given one at a time.
 */
export class RefreshTurns {
  readonly #nextAt = new LRUCache<string, number>({ max: 1_000 });

  async wait(accessToken: string): Promise<void> {
    const [hash, now] = [sha256(accessToken), performance.now()];
    const waitMs = Math.min(Math.max((this.#nextAt.get(hash) ?? now) - now, 0), LONGEST_WAIT_MS);
    this.#nextAt.set(hash, now + waitMs + TURN_MS);
    await sleep(waitMs);
  }
}
