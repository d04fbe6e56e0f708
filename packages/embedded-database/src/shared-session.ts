import type { Socket } from 'node:net';
import type { PGlite } from '@electric-sql/pglite';
import {
  FromClient,
  FromServer,
  HEADER_BYTES,
  IDLE,
  message,
  MessageReader,
  renameStatement,
  STATEMENT,
} from './wire.js';

interface Client {
  socket: Socket;
  /** From the client's name for a prepared statement to the engine's. */
  statements: Map<string, string>;
}

interface Turn {
  client: Client;
  messages: Buffer[];
}

const SYNC = message(FromClient.sync);
const ROLLBACK = message(FromClient.query, 'ROLLBACK\0');

/**
 * PGlite has one session. A client owns it from its first message until the engine reports that it is idle,
 * and the others wait in order of arrival, so no one's statement lands in another's transaction.
 *
 * Settings and advisory locks belong to that one session, and so to every client. LISTEN is not supported.
 * `COPY FROM STDIN` is not supported: the engine cannot wait for input, and its failure ends the process.
 */
export class SharedSession {
  readonly #engine: PGlite;
  #waiting: Turn[] = [];
  #owner: Client | undefined;
  #running: Promise<void> | undefined;
  #statementCount = 0;

  constructor(engine: PGlite) {
    this.#engine = engine;
  }

  join(socket: Socket): Client {
    return { socket, statements: new Map() };
  }

  submit(client: Client, batch: Buffer[]): void {
    const messages = batch.map((bytes) => renameStatement(bytes, (name) => this.#engineName(client, name)));
    this.#enqueue({ client, messages });
  }

  leave(client: Client): void {
    this.#waiting = this.#waiting.filter((turn) => turn.client !== client);
    const closes = [...client.statements.values()].map(closeStatement);
    // Sync alone would commit a half-sent implicit transaction, and ROLLBACK alone is skipped after an error.
    this.#enqueue({ client, messages: [ROLLBACK, SYNC, ROLLBACK, ...closes, SYNC] });
  }

  /** Resolves once every turn that can run has run. */
  async settled(): Promise<void> {
    await this.#running;
  }

  #engineName(client: Client, name: string): string {
    const engineName = client.statements.get(name) ?? `statement_${++this.#statementCount}`;
    client.statements.set(name, engineName);
    return engineName;
  }

  #enqueue(turn: Turn): void {
    this.#waiting.push(turn);
    this.#running ??= Promise.resolve().then(() => this.#drain());
  }

  async #drain(): Promise<void> {
    for (let turn = this.#nextTurn(); turn; turn = this.#nextTurn()) await this.#run(turn);
    this.#running = undefined;
  }

  #nextTurn(): Turn | undefined {
    const index = this.#waiting.findIndex(({ client }) => !this.#owner || client === this.#owner);
    return index < 0 ? undefined : this.#waiting.splice(index, 1)[0];
  }

  async #run({ client, messages }: Turn): Promise<void> {
    this.#owner = client;
    const output: Buffer[] = [];
    await this.#engine.execProtocolRawStream(Buffer.concat(messages), {
      // Copied, because the engine reuses the memory.
      onRawData: (chunk) => output.push(Buffer.from(chunk)),
    });

    const replies = new MessageReader('server').read(Buffer.concat(output));
    const last = replies.at(-1);
    if (last?.[0] === FromServer.readyForQuery && last[HEADER_BYTES] === IDLE) this.#owner = undefined;
    send(client, replies);
  }
}

function closeStatement(name: string): Buffer {
  return message(FromClient.close, Buffer.of(STATEMENT), name, '\0');
}

function send({ socket }: Client, messages: Buffer[]): void {
  if (messages.length > 0 && socket.writable) socket.write(Buffer.concat(messages));
}
