import { randomUUID } from 'node:crypto';
import {
  CancelledError,
  DeniedError,
  ExpiredError,
  FailedError,
  InterruptedError,
  NoResultError,
  OperationError,
  PartialError,
  RefusedError,
  UncertainError,
} from './errors.js';
import { Http, type HttpRequest, pause } from './http.js';
import type {
  ActionInfo,
  FileInfo,
  JsonObject,
  Operation,
  OperationRequest,
  OperationStatus,
} from './shapes.js';

const DEFAULT_URL = 'http://localhost:7400';
/** A server that is shutting down, or a proxy that drops `Prefer`, answers a wait at once. */
const SHORTEST_WAIT_MS = 1_000;

const UNFINISHED: OperationStatus[] = ['queued', 'running', 'waiting'];
const ENDINGS: Partial<Record<OperationStatus, typeof OperationError>> = {
  denied: DeniedError,
  expired: ExpiredError,
  cancelled: CancelledError,
  failed: FailedError,
  partial: PartialError,
  uncertain: UncertainError,
};
/** These come after the server has looked for the idempotency key, so no earlier try has begun an operation. */
const CONCLUSIVE = ['invalid_input', 'integration_not_connected', 'idempotency_key_reused'];

export interface ClientOptions {
  /** By default `TOKENWARD_URL`, or else `http://localhost:7400`. */
  url?: string;
  /** By default `TOKENWARD_TOKEN`. */
  key?: string;
  /** Needed only with a person's token. A key belongs to one workspace. */
  workspace?: string;
  /** How often one request is sent again after no reply, a 429 or a 5xx. By default 12, over about two minutes. */
  retries?: number;
}

export interface SignalOptions {
  /** Stops the client. It does not cancel an operation. */
  signal?: AbortSignal;
}

export interface StartOptions extends SignalOptions {
  /** By default a random one. Give your own to have one operation even if your program runs twice. */
  idempotencyKey?: string;
}

export interface WaitOptions extends SignalOptions {
  /** Called once for each plan or question that waits for a person, and awaited. */
  onRequest?: (request: OperationRequest, operation: Operation) => unknown;
}

export type CallOptions = StartOptions & WaitOptions;

export interface ActionTypes {
  input: object;
  result: object;
}

/** Without the types that `tokenward types` writes, any name and any input compile. */
export type AnyActions = Record<string, { input: object; result: JsonObject }>;

export class Tokenward<Actions extends Record<keyof Actions, ActionTypes> = AnyActions> {
  readonly #http: Http;
  #workspace: string | undefined;

  constructor({
    url = process.env.TOKENWARD_URL || DEFAULT_URL,
    key = process.env.TOKENWARD_TOKEN,
    workspace,
    retries = 12,
  }: ClientOptions = {}) {
    if (!key) throw new TypeError('Give a key, or set TOKENWARD_TOKEN.');
    this.#http = new Http(url, key.trim(), retries);
    this.#workspace = workspace;
  }

  /** Calls `assistant/action` and gives its result, however long a person takes to approve it. */
  async call<Name extends keyof Actions & string>(
    name: Name,
    input: Actions[Name]['input'],
    { idempotencyKey = randomUUID(), ...options }: CallOptions = {},
  ): Promise<Actions[Name]['result']> {
    const begun = await this.#begin(name, input, { idempotencyKey, signal: options.signal, hold: true });
    const operation = await this.#follow(begun, { ...options, idempotencyKey });
    if (!operation.result) throw new NoResultError(operation);
    return operation.result;
  }

  /** Calls `assistant/action` without waiting. Keep the operation's id for `wait`. */
  async start<Name extends keyof Actions & string>(
    name: Name,
    input: Actions[Name]['input'],
    { idempotencyKey = randomUUID(), signal }: StartOptions = {},
  ): Promise<Operation<Actions[Name]['result']>> {
    return this.#begin(name, input, { idempotencyKey, signal });
  }

  /** Gives the operation once it has succeeded, and throws for any other ending. */
  async wait<Name extends keyof Actions & string>(
    id: string,
    options: WaitOptions = {},
  ): Promise<Operation<Actions[Name]['result']>> {
    return this.#follow(await this.get(id, options), options);
  }

  /** The operation as it is now. */
  async get(id: string, { signal }: SignalOptions = {}): Promise<Operation> {
    return this.#json({ method: 'GET', path: `/operations/${segment(id)}`, signal });
  }

  /** Asks it to stop, and gives it as it is then. One that is sending a plan stops before its next write. */
  async cancel(id: string, { signal }: SignalOptions = {}): Promise<Operation> {
    return this.#json({ method: 'POST', path: `/operations/${segment(id)}/cancel`, signal });
  }

  /** Pass the `id` that it gives as an Action's file parameter. */
  async upload(
    name: string,
    content: Uint8Array | string,
    { signal }: SignalOptions = {},
  ): Promise<FileInfo> {
    const headers = { 'content-type': 'application/octet-stream' };
    const path = `/files?${new URLSearchParams({ name })}`;
    return this.#json({ method: 'POST', path, headers, body: content, signal });
  }

  /** The bytes of a file whose id is in a result. */
  async download(id: string, { signal }: SignalOptions = {}): Promise<Uint8Array> {
    const path = `/files/${segment(id)}`;
    return this.#http.bytes({ method: 'GET', path: (await this.#root(signal)) + path, signal });
  }

  /** The Actions that the key may call, with their JSON Schemas. */
  async actions({ signal }: SignalOptions = {}): Promise<ActionInfo[]> {
    return (await this.#json<{ items: ActionInfo[] }>({ method: 'GET', path: '/actions', signal })).items;
  }

  async #begin(
    name: string,
    input: object,
    { idempotencyKey, signal, hold }: { idempotencyKey: string; signal?: AbortSignal; hold?: boolean },
  ): Promise<Operation> {
    const [, assistant, action] = /^([^/]+)\/([^/]+)$/.exec(name) ?? [];
    if (!action) throw new TypeError("An Action's name is assistant/action.");
    if (!/^(?! )[ -~]{1,255}(?<! )$/.test(idempotencyKey))
      throw new TypeError('idempotencyKey must be 1 to 255 ASCII characters, with no space at either end.');
    const body = JSON.stringify({ assistant, action, input });
    const headers = { 'content-type': 'application/json', 'idempotency-key': idempotencyKey };
    const path = `${await this.#root(signal)}/operations`;
    signal?.throwIfAborted();

    let mayBeAccepted = false;
    const onUnavailable = (): void => void (mayBeAccepted = true);
    try {
      return await this.#http.json({ method: 'POST', path, headers, body, hold, signal, onUnavailable });
    } catch (error) {
      // A proxy may refuse a request that it has passed on, such as one that was held too long.
      const isOurs = error instanceof RefusedError && error.code !== 'unexpected_reply';
      if (isOurs && (!mayBeAccepted || CONCLUSIVE.includes(error.code))) throw error;
      throw new InterruptedError(error, { idempotencyKey });
    }
  }

  async #follow(
    operation: Operation,
    { signal, onRequest, idempotencyKey }: CallOptions,
  ): Promise<Operation> {
    const { id } = operation;
    let seen = 0;
    let quietUntil = 0;
    try {
      while (UNFINISHED.includes(operation.status)) {
        if (operation.request && operation.attempts !== seen) {
          seen = operation.attempts;
          await onRequest?.(operation.request, operation);
        } else await pause(quietUntil - performance.now(), signal);
        quietUntil = performance.now() + SHORTEST_WAIT_MS;
        const path = `/operations/${segment(id)}?seen=${seen}`;
        operation = await this.#json({ method: 'GET', path, hold: true, signal });
      }
    } catch (error) {
      throw new InterruptedError(error, { operationId: id, idempotencyKey });
    }
    if (operation.status === 'succeeded') return operation;
    throw new (ENDINGS[operation.status] ?? OperationError)(operation);
  }

  async #json<Reply>(request: HttpRequest): Promise<Reply> {
    return this.#http.json({ ...request, path: (await this.#root(request.signal)) + request.path });
  }

  async #root(signal?: AbortSignal): Promise<string> {
    this.#workspace ??= (
      await this.#http.json<{ workspace: string }>({ method: 'GET', path: '/v1/key', signal })
    ).workspace;
    return `/v1/workspaces/${segment(this.#workspace)}`;
  }
}

/** An id may come from a user, and `..` would lead to another route however it is encoded. */
function segment(id: string): string {
  if (typeof id !== 'string' || !/^[\w-]+$/.test(id))
    throw new TypeError('An id has only letters, digits and hyphens.');
  return id;
}
