import { Webhook, WebhookVerificationError } from 'standardwebhooks';
import { WebhookError } from './errors.js';
import type { JsonObject, OperationStatus, WriteCounts } from './shapes.js';

interface Delivery<Type extends string, Data> {
  /** The same in every try, so use it to drop repeats. */
  id: string;
  type: Type;
  timestamp: string;
  data: Data & { workspace: string; url: string };
}

interface AboutOperation {
  operation_id: string;
  assistant: string;
  action: string;
}

export type RequestCreated = Delivery<
  'request.created',
  AboutOperation & { kind: string; caller: string; writes: number }
>;

export type OperationEnded = Delivery<
  'operation.ended',
  AboutOperation & {
    status: Exclude<OperationStatus, 'queued' | 'running' | 'waiting'>;
    write_counts: WriteCounts | null;
  }
>;

export type ConnectionBroken = Delivery<
  'connection.broken',
  { operation_id: string | null; assistant: string; provider: string }
>;

export type AuditLogged = Delivery<
  'audit',
  {
    operation_id: string | null;
    id: string;
    sequence: number;
    type: string;
    at: string;
    details: JsonObject;
    /** By the ids in `details`. */
    names: Record<string, string>;
    hash: string;
  }
>;

export type WebhookEvent = RequestCreated | OperationEnded | ConnectionBroken | AuditLogged;

/** Those of `fetch`, or of Node's `http` and the frameworks on it. */
export type WebhookHeaders =
  { get(name: string): string | null } | Record<string, string | string[] | undefined>;

/** Gives the event of a delivery, or throws `WebhookError`. `body` must be exactly what was received. */
export function verifyWebhook(
  body: string | Uint8Array,
  headers: WebhookHeaders,
  secret: string,
): WebhookEvent {
  if (typeof body !== 'string' && !ArrayBuffer.isView(body))
    throw new TypeError('body must be the raw text or bytes of the request, before any JSON parser.');
  const id = headerOf(headers, 'webhook-id');
  let event: Partial<WebhookEvent> | undefined;
  try {
    event = verifierOf(secret).verify(body, {
      'webhook-id': id,
      'webhook-timestamp': headerOf(headers, 'webhook-timestamp'),
      'webhook-signature': headerOf(headers, 'webhook-signature'),
    }) as typeof event;
  } catch (error) {
    if (!(error instanceof WebhookVerificationError)) throw error;
    throw new WebhookError(`The webhook is not verified: ${error.message}.`);
  }
  if (!event?.type) throw new WebhookError("The webhook holds no event. Its format must be 'plain'.");
  return { ...event, id } as WebhookEvent;
}

function verifierOf(secret: string): Webhook {
  try {
    return new Webhook(secret);
  } catch {
    // The decoder's own error quotes a part of the secret.
    throw new TypeError('secret must be the whsec_… text that was shown when the webhook was made.');
  }
}

function headerOf(headers: WebhookHeaders, name: string): string {
  const value: unknown =
    typeof headers.get === 'function'
      ? headers.get(name)
      : Object.entries(headers).find(([key]) => key.toLowerCase() === name)?.[1];
  return String(value ?? '');
}
