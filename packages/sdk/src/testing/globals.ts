// What an Action reaches past its `ctx`. Other code that runs meanwhile, another test's too, gets the real things.
import { AsyncLocalStorage, AsyncResource } from 'node:async_hooks';
import net from 'node:net';
import tls from 'node:tls';
import type { FetchFrame, FetchReply } from '../contracts/channel.js';
import { scriptedConnection } from './connection.js';
import { scriptedFetch } from './fetch.js';
import { ScriptError } from './script.js';
import type { Sleeps } from './sleeps.js';

/** One attempt, as its code sees it. */
export interface Scope {
  exchange: (frame: FetchFrame) => Promise<FetchReply>;
  fail: (error: unknown) => void;
  /** Stands in for `Math.random`, given the real one. */
  random: (real: () => number) => number;
  sleeps?: Sleeps;
}

const scopes = new AsyncLocalStorage<Scope>();
let attempts = 0;
let undo: (() => void)[] = [];

export function enter(scope: Scope, run: () => void): void {
  scopes.run(scope, run);
}

/** Gives the function that restores them, which takes effect once no attempt is under way. */
export function patchGlobals(): () => void {
  if (attempts++ === 0) undo = patchAll();
  return () => {
    if (--attempts === 0) for (const restore of undo) restore();
  };
}

function patchAll(): (() => void)[] {
  return [
    patch(globalThis, 'fetch', ({ exchange }, _, ...args: Parameters<typeof fetch>) =>
      scriptedFetch(exchange, ...args),
    ),
    patch(tls, 'connect', ({ exchange }) => scriptedConnection(exchange)),
    patch(net.Socket.prototype, 'connect', ({ fail }) => {
      const error = new ScriptError('The Action opened a socket. It can only make HTTPS calls.');
      fail(error);
      return new net.Socket();
    }),
    patch(Math, 'random', ({ random }, real) => random(real as () => number)),
    patch(globalThis, 'setTimeout', ({ sleeps }, real, callback: Callable, ms?: number, ...args: never[]) => {
      // As in the sandbox, a timer of no length is no sleep.
      if (!sleeps || !(Number(ms) > 0)) return real(...([callback, ms, ...args] as never[]));
      // Callers expect a real timer's methods.
      const handle = real(...([() => undefined] as never[]));
      sleeps.add(
        handle,
        Number(ms),
        AsyncResource.bind(() => callback(...args)),
      );
      return handle;
    }),
    patch(globalThis, 'clearTimeout', ({ sleeps }, real, handle: never) => {
      sleeps?.remove(handle);
      return real(handle);
    }),
  ];
}

type Callable = (...args: never[]) => unknown;

function patch<Name extends string>(
  owner: Record<Name, Callable>,
  name: Name,
  standIn: (scope: Scope, real: Callable, ...args: never[]) => unknown,
): () => void {
  const real = owner[name];
  const patched = new Proxy(real, {
    apply(_, self, args: never[]) {
      const scope = scopes.getStore();
      return scope ? standIn(scope, real, ...args) : real.apply(self, args);
    },
  });
  owner[name] = patched;
  return () => {
    if (owner[name] === patched) owner[name] = real;
  };
}
