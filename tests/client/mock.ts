import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { afterEach } from '@jest/globals';

export interface Received {
  /** The method and the path. */
  line: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export type Reply = (response: ServerResponse, request: Received) => void;

export const json =
  (body: object, status = 200, headers = {}): Reply =>
  (response) =>
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));

export const problem = (status: number, code: string, members = {}, headers = {}): Reply =>
  json({ status, code, detail: `It is ${code}.`, ...members }, status, {
    'content-type': 'application/problem+json',
    ...headers,
  });

export const drop: Reply = (response) => response.destroy();

/** Gives a function that starts a loopback server, which sends these replies in turn. */
export function useMocks() {
  const closers: (() => void)[] = [];
  afterEach(() => closers.splice(0).forEach((close) => close()));
  return async (...replies: Reply[]) => {
    const received: Received[] = [];
    const server = createServer(async (request, response) => {
      const { method, url, headers } = request;
      const one = { line: `${method} ${url}`, headers, body: await buffer(request) };
      (replies[received.push(one) - 1] ?? problem(418, 'one_request_too_many'))(response, one);
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    closers.push(() => server.close().closeAllConnections());
    return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, received };
  };
}
