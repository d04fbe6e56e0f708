// Between Fastify and the SDK's web-standard handler. The SDK's own adapter would encode the parsed body again and
// stream every reply, which is a noticeable part of a quick call.
import type { FastifyReply, FastifyRequest } from 'fastify';

/** The request without its body, which Fastify has parsed. Its signal aborts if the client leaves before the reply. */
export function webRequest({ method, headers }: FastifyRequest, { raw }: FastifyReply, url: string): Request {
  const left = new AbortController();
  raw.once('close', () => raw.writableFinished || left.abort());
  if (raw.destroyed) left.abort();
  return new Request(url, {
    method,
    headers: Object.entries(headers).map(([name, value]) => [name, String(value)]),
    signal: left.signal,
  });
}

/** JSON goes in one piece, and an event stream as it comes. */
export async function sendResponse(reply: FastifyReply, response: Response): Promise<void> {
  if (response.headers.get('content-type') !== 'application/json') return reply.send(response);
  const text = await response.text();
  await reply.code(response.status).headers(Object.fromEntries(response.headers)).send(text);
}
