import type { Socket } from 'node:net';
import { isDiskFull, reasonOf } from './errors.js';
import type { Supervisor } from './supervisor.js';
import {
  fatalError,
  FromClient,
  FromServer,
  HEADER_BYTES,
  IDLE,
  message,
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
const DISK_FULL = '53100';
const CANNOT_CONNECT_NOW = '57P03';

/**
 * PGlite has one session. A client owns it from its first message until the engine reports that it is idle,
 * and the others wait in order of arrival, so no one's statement lands in another's transaction.
 *
 * Settings and advisory locks belong to that one session, and so to every client. LISTEN is not supported.
 * `COPY FROM STDIN` is not supported: the engine cannot wait for input, and has to be restarted.
 */
export class SharedSession {
  readonly #supervisor: Supervisor;
  readonly #clients = new Set<Client>();
  #waiting: Turn[] = [];
  /** Replies that may tell of a commit which is not yet on the disk. */
  readonly #held: { client: Client; replies: Buffer[] }[] = [];
  #owner: Client | undefined;
  #running: Promise<void> | undefined;
  #statementCount = 0;

  constructor(supervisor: Supervisor) {
    this.#supervisor = supervisor;
  }

  join(socket: Socket): Client {
    const client: Client = { socket, statements: new Map() };
    this.#clients.add(client);
    return client;
  }

  submit(client: Client, batch: Buffer[]): void {
    if (!this.#clients.has(client)) return;
    const messages = batch.map((bytes) => renameStatement(bytes, (name) => this.#engineName(client, name)));
    this.#enqueue({ client, messages });
  }

  leave(client: Client): void {
    if (!this.#clients.has(client)) return;
    this.#forget(client);
    const closes = [...client.statements.values()].map(closeStatement);
    // Sync alone would commit a half-sent implicit transaction, and ROLLBACK alone is skipped after an error.
    this.#enqueue({ client, messages: [ROLLBACK, SYNC, ROLLBACK, ...closes, SYNC] });
  }

  /** Resolves once every turn that can run has run. */
  async settled(): Promise<void> {
    await this.#running;
  }

  #forget(client: Client): void {
    this.#clients.delete(client);
    this.#waiting = this.#waiting.filter((turn) => turn.client !== client);
  }

  #engineName(client: Client, name: string): string {
    const engineName = client.statements.get(name) ?? `statement_${++this.#statementCount}`;
    client.statements.set(name, engineName);
    return engineName;
  }

  #enqueue(turn: Turn): void {
    this.#waiting.push(turn);
    this.#wake();
  }

  #wake(): void {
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
    try {
      if (!this.#owner) await this.#supervisor.prepare(client.statements.size > 0);
      const replies = await this.#supervisor.engine.run(messages);
      const last = replies.at(-1);
      const idle = last?.[0] === FromServer.readyForQuery && last[HEADER_BYTES] === IDLE;
      this.#owner = idle ? undefined : client;
      this.#held.push({ client, replies });
      if (this.#supervisor.engine.isSynced) this.#release();
      // The commits of one turn of the event loop share a sync.
      else if (this.#held.length === 1) setImmediate(() => this.#release());
    } catch (error) {
      this.#release();
      this.#lose([client], error, isDiskFull(error) ? DISK_FULL : CANNOT_CONNECT_NOW);
    }
  }

  #release(): void {
    const held = this.#held.splice(0);
    if (held.length === 0) return;
    try {
      this.#supervisor.engine.sync();
    } catch (error) {
      // Their changes may have been stored, so they are told what a lost connection would tell them.
      return this.#lose([this.#owner, ...held.map(({ client }) => client)], error, CANNOT_CONNECT_NOW);
    }
    for (const { client, replies } of held)
      if (replies.length > 0 && client.socket.writable) client.socket.write(Buffer.concat(replies));
  }

  /** The engine has stopped. It took these clients' transactions with it, and everyone's prepared statements. */
  #lose(struck: (Client | undefined)[], error: unknown, sqlState: string): void {
    this.#owner = undefined;
    for (const client of this.#clients)
      if (struck.includes(client) || client.statements.size > 0) this.#hangUp(client, error, sqlState);
    this.#wake();
  }

  #hangUp(client: Client, error: unknown, sqlState: string): void {
    this.#forget(client);
    client.socket.end(fatalError(sqlState, `The embedded database is unavailable: ${reasonOf(error)}.`));
  }
}

function closeStatement(name: string): Buffer {
  return message(FromClient.close, Buffer.of(STATEMENT), name, '\0');
}
