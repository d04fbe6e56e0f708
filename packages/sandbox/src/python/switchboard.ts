import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { RuntimeUnavailableError } from '../errors.js';

/** A longer path would be cut short without an error. */
const MAX_SOCKET_PATH_BYTES = 103;

export interface Caller {
  /** Paused. */
  socket: Socket;
  pid: number;
}

/**
 * The Unix socket, in a private folder, that children call before they lock themselves. Each greets with its process id
 * and the name that it was given and then waits, so the greeting comes from trusted code. A locked child cannot call at all.
 */
export class Switchboard {
  readonly #expected = new Map<string, (caller: Caller) => void>();
  readonly #sockets = new Set<Socket>();
  readonly #server = createServer((socket) => this.#accept(socket));

  async listen(path: string): Promise<void> {
    if (Buffer.byteLength(path) > MAX_SOCKET_PATH_BYTES) {
      throw new RuntimeUnavailableError(
        'The temporary folder has too long a path. Set TMPDIR to a shorter one.',
      );
    }
    await once(this.#server.listen(path), 'listening');
  }

  expect(greeting: string): Promise<Caller> {
    return new Promise((resolve) => this.#expected.set(greeting, resolve));
  }

  forget(greeting: string): void {
    this.#expected.delete(greeting);
  }

  async close(): Promise<void> {
    for (const socket of this.#sockets) socket.destroy();
    await new Promise((resolve) => this.#server.close(resolve));
  }

  #accept(socket: Socket): void {
    this.#sockets.add(socket);
    socket.once('close', () => this.#sockets.delete(socket));
    // 'close' follows every error, and is what the socket's owner acts on.
    socket.on('error', () => undefined);
    socket.once('data', (chunk: Buffer) => {
      const end = chunk.indexOf('\n');
      const [, pid, greeting = ''] = /^([1-9]\d*) (.*)$/.exec(chunk.toString('latin1', 0, end)) ?? [];
      const resolve = this.#expected.get(greeting);
      if (!resolve) return void socket.destroy();
      this.forget(greeting);
      socket.pause().unshift(chunk.subarray(end + 1));
      resolve({ socket, pid: Number(pid) });
    });
  }
}
