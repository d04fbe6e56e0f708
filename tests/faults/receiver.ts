// Takes the workspace's webhooks, verifies each, and now and then fails.
import { setTimeout as sleep } from 'node:timers/promises';
import { Webhook } from 'standardwebhooks';
import type { World } from '../support/installation.js';
import type { Notice } from './evidence.js';

const HOST = 'other.example.com';
const HOOKS = { notices: ['request.created', 'operation.ended', 'connection.broken'], feed: ['audit'] };
/** A failure holds a webhook up for seconds, so they are rare, but the first comes early. */
const FAILS = { first: 5, every: 250 };
/** The feed could keep a core busy, so it is slowed, and falls behind in a long run. */
const FEED_MS = 20;

export class Receiver {
  /** Those that it took, in order. */
  readonly notices: Notice[] = [];
  failures = 0;

  async subscribe({ owner, standIn }: World) {
    for (const [name, events] of Object.entries(HOOKS)) {
      const hook = owner.ok('POST', 'W/webhooks', {
        url: `https://${HOST}/${name}`,
        events,
        ...(name === 'feed' && { cursor: '0' }),
      });
      let tries = 0;
      standIn.intercept({ host: HOST, path: `/${name}` }, async ({ headers, body }) => {
        if (++tries % FAILS.every === FAILS.first) return this.failures++ % 2 ? 'drop' : { status: 500 };
        const { type, data } = JSON.parse(String(body));
        this.notices.push({
          id: String(headers['webhook-id']),
          type,
          operation: data.operation_id,
          sequence: data.sequence,
          verified: verifies((await hook).secret, body, headers as Record<string, string>),
        });
        if (name === 'feed') await sleep(FEED_MS);
        return { status: 204 };
      });
      await hook;
    }
  }
}

function verifies(secret: string, body: Buffer, headers: Record<string, string>) {
  try {
    return new Webhook(secret).verify(body, headers) !== undefined;
  } catch {
    return false;
  }
}
