import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { Duplex } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { readReply } from '../http.js';
import type { Scope } from './globals.js';

/** Team sets these itself. */
const TRANSPORT_HEADERS = ['accept-encoding', 'connection', 'content-length', 'host', 'transfer-encoding'];

/**
 * Stands in for a TLS socket, with the script as the server. Under Node some libraries use `node:https`, as axios does,
 * and others have kept the real `fetch` since they were imported.
 */
export function scriptedConnection(exchange: Scope['exchange']): Duplex {
  const client = end(() => server);
  const server = end(() => client);
  createServer((request, response) => {
    answer(exchange, request, response).catch((error: Error) => client.destroy(error));
  }).emit('connection', server);

  const itself = () => client;
  process.nextTick(() => client.emit('secureConnect'));
  return Object.assign(client, {
    encrypted: true,
    authorized: true,
    setNoDelay: itself,
    setKeepAlive: itself,
    setTimeout: itself,
    ref: itself,
    unref: itself,
  });
}

function end(other: () => Duplex): Duplex {
  return new Duplex({
    read: () => undefined,
    write(chunk, _, done) {
      other().push(chunk);
      done();
    },
    final(done) {
      other().push(null);
      done();
    },
  });
}

async function answer(
  exchange: Scope['exchange'],
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const { status, headers, body } = readReply(
    await exchange({
      type: 'fetch',
      method: String(request.method),
      url: new URL(`https://${request.headers.host}${request.url}`).href,
      headers: Object.entries(request.headers).flatMap(([name, value]) =>
        TRANSPORT_HEADERS.includes(name) ? [] : [[name, String(value)]],
      ),
      body: (await buffer(request)).toString('base64'),
    }),
  );
  // A connection that was kept would serve a later test from this script.
  response.writeHead(status, [...headers.flat(), 'connection', 'close']).end(body);
}
