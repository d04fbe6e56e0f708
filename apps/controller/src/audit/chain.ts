import { createHmac } from 'node:crypto';
import type { Secret } from '@tokenward/contracts';
import { canonicalJson } from '@tokenward/schemas';
import { auditHash, type HashedEvent } from '@tokenward/signing';

// Each event's `hash` covers the one before, so an export can be checked against a saved head with no key.
// Its `mac` needs the key, so whoever can write to the database cannot rebuild the chain. It also covers the
// previous head's `seal`, which is overwritten by every append, so the chain cannot be wound back and continued.

export interface Pending extends HashedEvent {
  workspace_id: string;
}

export interface Head {
  sequence: number;
  hash: string;
  seal: string;
}

/** An event in its chain, which is also the chain's head until the next one. */
export interface Link extends Pending, Head {
  mac: string;
}

export const EMPTY: Head = { sequence: 0, hash: '', seal: '' };

const keyed = (key: Secret, text: string): string =>
  createHmac('sha256', key.reveal()).update(text).digest('base64url');

export const macOf = (key: Secret, previous: Head, hash: string): string =>
  keyed(key, `event ${previous.seal} ${hash}`);

export const sealOf = (key: Secret, hash: string): string => keyed(key, `head ${hash}`);

export function extend(key: Secret, head: Head, event: Pending): Link {
  const sequence = head.sequence + 1;
  const hash = auditHash(event.workspace_id, head.hash, sequence, event);
  const { id, workspace_id, type, at, operation_id, details } = event;
  return {
    id,
    workspace_id,
    type,
    at,
    operation_id,
    details,
    sequence,
    hash,
    mac: macOf(key, head, hash),
    seal: sealOf(key, hash),
  };
}

/** Links events from the outbox to the heads of their chains, each id once. */
export function linkAll(key: Secret, events: Pending[], heads: Map<string, Head>): Link[] {
  return [...new Map(events.map((event) => [event.id, event])).values()].map((event) => {
    const canonical = {
      at: new Date(event.at).toISOString(),
      details: canonicalJson(JSON.parse(event.details)),
    };
    const link = extend(key, heads.get(event.workspace_id) ?? EMPTY, { ...event, ...canonical });
    heads.set(event.workspace_id, link);
    return link;
  });
}
