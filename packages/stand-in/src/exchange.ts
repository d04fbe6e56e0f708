import type { IncomingHttpHeaders } from 'node:http';

export interface StandInRequest {
  host: string;
  method: string;
  /** As sent: without the query, and neither decoded nor normalized. */
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface StandInReply {
  status: number;
  headers?: Record<string, string | string[]>;
  body?: string | Uint8Array;
}

export type Handler = (request: StandInRequest) => StandInReply | Promise<StandInReply>;

export function json(status: number, value: unknown): StandInReply {
  return { status, headers: { 'content-type': 'application/json' }, body: JSON.stringify(value) };
}
