import { createHmac, timingSafeEqual } from 'node:crypto';
import type { Secret } from '@tokenward/contracts';

export interface SignedMessage {
  body: string;
  mac: string;
}

/** `topic` is signed too, so that a message cannot be moved to another queue. */
export function signMessage(topic: string, value: unknown, secret: Secret): SignedMessage {
  const body = JSON.stringify(value);
  return { body, mac: mac(topic, body, secret) };
}

/** The value that a holder of the secret signed for this topic, or `undefined`. */
export function openMessage(topic: string, message: unknown, secret: Secret): unknown {
  const { body, mac: claimed } = (message ?? {}) as Partial<Record<keyof SignedMessage, unknown>>;
  if (typeof body !== 'string' || typeof claimed !== 'string') return undefined;
  return safeEqual(claimed, mac(topic, body, secret)) ? JSON.parse(body) : undefined;
}

/** Equality whose timing tells nothing but the length. */
export function safeEqual(a: string, b: string): boolean {
  const [left, right] = [Buffer.from(a), Buffer.from(b)];
  return left.length === right.length && timingSafeEqual(left, right);
}

function mac(topic: string, body: string, secret: Secret): string {
  return createHmac('sha256', secret.reveal()).update(`${topic}\n`).update(body).digest('base64url');
}
