import { createHmac } from 'node:crypto';
import type { Secret } from '@tokenward/contracts';
import { auditHash, type HashedEvent, sha256 } from '@tokenward/schemas';

// Each event's `hash` covers the one before, so an export can be checked against a saved head with no key.
// Its `mac` needs the key, so whoever can write to the database cannot rebuild the chain. It also covers the
// previous head's `seal`, which is overwritten by every append, so the chain cannot be wound back and continued.

export interface Link extends HashedEvent {
  sequence: number;
  hash: string;
  mac: string;
}

export interface Head {
  sequence: number;
  hash: string;
  seal: string;
}

export const EMPTY: Head = { sequence: 0, hash: '', seal: '' };

const keyed = (key: Secret, text: string): string =>
  createHmac('sha256', key.reveal()).update(text).digest('base64url');

export const macOf = (key: Secret, previous: Head, hash: string): string =>
  keyed(key, `event ${previous.seal} ${hash}`);

export const sealOf = (key: Secret, hash: string): string => keyed(key, `head ${hash}`);

export function extend(
  key: Secret,
  workspace: string,
  head: Head,
  entry: HashedEvent,
): { link: Link; head: Head } {
  const sequence = head.sequence + 1;
  const hash = auditHash(workspace, head.hash, sequence, entry);
  return {
    link: { ...entry, sequence, hash, mac: macOf(key, head, hash) },
    head: { sequence, hash, seal: sealOf(key, hash) },
  };
}

/** An id for an event that may be emitted twice, so that the second collapses into the first. */
export function stableId(...parts: (string | number)[]): string {
  return sha256(parts.join(' ')).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');
}
