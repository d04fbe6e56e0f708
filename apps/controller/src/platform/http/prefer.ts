import type { FastifyRequest } from 'fastify';

export const LONGEST_WAIT_S = 120;

/** How long `Prefer: wait=SECONDS` asks for the reply to be held. */
export function waitMsOf({ headers }: FastifyRequest): number {
  const seconds = Number(/\bwait\s*=\s*"?(\d+)/i.exec(String(headers.prefer))?.[1] ?? 0);
  return Math.min(seconds, LONGEST_WAIT_S) * 1000;
}
