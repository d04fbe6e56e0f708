// The small modules, and what the polyfills lack of today's Node.
import { polyfills } from '../polyfills.js';
import { setImmediate } from '../timers.js';
import { absent } from './absent.js';

export function assertModule(): object {
  function assert(holds: unknown, message: string | Error = 'an assertion failed'): void {
    if (!holds)
      throw message instanceof Error
        ? message
        : Object.assign(new Error(message), { name: 'AssertionError' });
  }
  const strictEqual = (a: unknown, b: unknown, message?: string) => assert(Object.is(a, b), message);
  return Object.assign(assert, { ok: assert, strictEqual });
}

export const eventsModule = (): object =>
  Object.assign(polyfills.events(), { setMaxListeners: () => undefined });

export const osModule = (): object =>
  absent('os', {
    EOL: '\n',
    platform: () => 'linux',
    type: () => 'Linux',
    arch: () => 'wasm32',
    release: () => '0',
  });

export const urlModule = (): object => ({
  ...polyfills.url(),
  ...{ URL, URLSearchParams },
  format: (url: object) => (url instanceof URL ? url.href : polyfills.url().format(url)),
  fileURLToPath: (url: string | URL) => decodeURIComponent(new URL(url).pathname),
});

export const utilModule = (): object => {
  const util = polyfills.util();
  Object.assign(util.inspect, { custom: Symbol.for('nodejs.util.inspect.custom') });
  return { ...util, TextEncoder, TextDecoder };
};

export const timerPromises = (): object => ({
  setImmediate: (value: unknown) => new Promise((resolve) => setImmediate(resolve, value)),
  setTimeout: (ms: number, value: unknown, options?: { signal?: AbortSignal }) =>
    new Promise((resolve, reject) => {
      options?.signal?.throwIfAborted();
      options?.signal?.addEventListener('abort', () => reject(options.signal?.reason));
      setTimeout(resolve, ms, value);
    }),
});
