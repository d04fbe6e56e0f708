import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { Certificates } from './certificates.js';
import type { Handler, StandInRequest } from './exchange.js';
import { Dropped } from './interceptors.js';
import { listenOnLoopback, type LoopbackServer } from './loopback.js';

const KEEP_ALIVE_MS = 120_000;

/** A CONNECT proxy that dials nothing: it hands each tunnel to a TLS server in this process. */
export function startProxy(
  hosts: string[],
  { cert, key }: Certificates,
  handler: Handler,
  port?: number,
): Promise<LoopbackServer> {
  const origin = createTlsServer({ cert, key, keepAliveTimeout: KEEP_ALIVE_MS }, (incoming, response) => {
    answer(incoming, response, handler).catch((error: unknown) => {
      if (error instanceof Dropped || response.headersSent) response.destroy();
      else
        response
          .writeHead(500, { 'content-type': 'text/plain' })
          .end(`The stand-in failed: ${String(error)}`);
    });
  });

  const proxy = createServer((_incoming, response) => response.writeHead(405, { allow: 'CONNECT' }).end());
  proxy.on('connect', ({ url }, socket, head) => {
    socket.on('error', () => socket.destroy());
    if (!hosts.some((host) => url === `${host}:443`)) {
      socket.end('HTTP/1.1 403 Forbidden\r\ncontent-length: 0\r\nconnection: close\r\n\r\n');
      return;
    }
    socket.write('HTTP/1.1 200 Connection Established\r\n\r\n');
    socket.unshift(head);
    origin.emit('connection', socket);
  });
  return listenOnLoopback(proxy, port);
}

async function answer(incoming: IncomingMessage, response: ServerResponse, handler: Handler): Promise<void> {
  const { status, headers = {}, body } = await handler(await readRequest(incoming));
  response.statusCode = status;
  for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
  response.end(body);
}

async function readRequest(incoming: IncomingMessage): Promise<StandInRequest> {
  const chunks: Buffer[] = [];
  for await (const chunk of incoming) chunks.push(chunk);
  const { url = '', method = '', headers } = incoming;
  const [path = ''] = url.split('?', 1);
  return {
    host: (headers.host ?? '').replace(/:443$/, ''),
    method,
    path,
    query: new URLSearchParams(url.slice(path.length)),
    headers,
    body: Buffer.concat(chunks),
  };
}
