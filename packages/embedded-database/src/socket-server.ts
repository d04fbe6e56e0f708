import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import type { SharedSession } from './shared-session.js';
import { FromClient, FromServer, IDLE, message, MessageReader } from './wire.js';

const PROTOCOL_MAJOR = 3;
const GREETING = Buffer.concat([
  message(FromServer.authentication, Buffer.alloc(4)),
  message(FromServer.readyForQuery, Buffer.of(IDLE)),
]);
/** The messages after which a client waits for an answer. */
const ENDS_BATCH = new Set([FromClient.query, FromClient.sync, FromClient.flush]);

/** Listens at once, but hangs up on every client before `serve` and after `dropClients`. */
export async function listen(path: string) {
  let session: SharedSession | undefined;
  const sockets = new Set<Socket>();

  const server = createServer((socket) => {
    socket.on('error', () => socket.destroy());
    if (!session) return void socket.destroy();
    sockets.add(socket);
    socket.once('close', () => sockets.delete(socket));
    serveClient(socket, session);
  });
  await once(server.listen(path), 'listening');

  return {
    serve(shared: SharedSession) {
      session = shared;
    },
    async dropClients() {
      const shared = session;
      session = undefined;
      await Promise.all(
        [...sockets].map((socket) => new Promise((done) => socket.destroy().once('close', done))),
      );
      await shared?.settled();
    },
    async close() {
      await once(server.close(), 'close');
    },
  };
}

function serveClient(socket: Socket, session: SharedSession): void {
  const client = session.join(socket);
  const reader = new MessageReader('client');
  let greeted = false;
  let batch: Buffer[] = [];

  function receive(bytes: Buffer): void {
    if (!greeted) {
      // Requests for TLS or cancellation come with other version numbers; neither is offered.
      if (bytes.readUInt16BE(4) !== PROTOCOL_MAJOR) throw new RangeError('Not a start-up message.');
      greeted = true;
      socket.write(GREETING);
    } else if (bytes[0] === FromClient.terminate) {
      socket.end();
    } else {
      batch.push(bytes);
      if (!ENDS_BATCH.has(bytes.readUInt8(0))) return;
      session.submit(client, batch);
      batch = [];
    }
  }

  socket.on('data', (chunk) => {
    try {
      reader.read(chunk).forEach(receive);
    } catch {
      socket.destroy();
    }
  });
  socket.once('close', () => session.leave(client));
}
