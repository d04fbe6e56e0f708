// The small modules, and what the polyfills lack of today's Node.
import type { UrlObject } from 'node:url';
import { polyfills } from '../polyfills.js';
import { setImmediate } from '../timers.js';
import { absent } from './absent.js';
import { querystring } from './querystring.js';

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

export function netModule(): object {
  const isIPv4 = (text: string) => /^((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(\.(?!$)|$)){4}$/.test(text);
  const isIPv6 = (text: string) =>
    URL.canParse(`http://[${/^([\da-f:.]+)(%[\da-z.:-]+)?$/i.exec(text)?.[1]}]`);
  return absent('net', { isIPv4, isIPv6, isIP: (text: string) => (isIPv4(text) ? 4 : isIPv6(text) ? 6 : 0) });
}

/** The polyfill would read and write `a[b]=1` as a nested object. */
export function urlModule(): object {
  const legacy = polyfills.url();
  return {
    ...legacy,
    ...{ URL, URLSearchParams },
    parse(text: string, withQuery?: boolean, slashes?: boolean) {
      const url = legacy.parse(text, false, slashes);
      return withQuery ? Object.assign(url, { query: querystring.parse(url.query) }) : url;
    },
    format(url: string | URL | UrlObject, options?: object) {
      if (options) throw new TypeError("the sandbox's url.format takes no options");
      if (url instanceof URL) return url.href;
      if (typeof url === 'string') return legacy.format(url);
      return legacy.format({ ...url, query: null, search: url.search || querystring.stringify(url.query) });
    },
    fileURLToPath: (url: string | URL) => decodeURIComponent(new URL(url).pathname),
  };
}

export function utilModule(): object {
  const util = polyfills.util();
  Object.assign(util.inspect, { custom: Symbol.for('nodejs.util.inspect.custom') });
  const inspect = (value: unknown) => (typeof value === 'bigint' ? `${value}n` : util.inspect(value));
  const isPlain = (value: unknown) => typeof value === 'object' && String(value) === '[object Object]';
  const asNumber = (read: (value: string) => number) => (value: unknown) =>
    inspect(typeof value === 'bigint' ? value : read(value as string));
  const marks: Record<string, (value: unknown) => string> = {
    ...{ d: asNumber(Number), i: asNumber(parseInt), f: (value) => inspect(parseFloat(value as string)) },
    ...{ j: (value) => JSON.stringify(value), o: inspect, O: inspect, c: () => '' },
    s: (value) => (typeof value === 'bigint' || isPlain(value) ? inspect(value) : String(value)),
  };
  /** The polyfill's knows only three of the marks, and after any other it puts values in the wrong places. */
  function format(...values: unknown[]): string {
    if (typeof values[0] === 'string' && values.length > 1)
      values[0] = values[0].replace(/%([%cdfijoOs])/g, (whole, mark: string) => {
        if (mark === '%') return mark;
        return values.length > 1 ? String(marks[mark]?.(values.splice(1, 1)[0])) : whole;
      });
    return values.map((value) => (typeof value === 'string' ? value : inspect(value))).join(' ');
  }
  return { ...util, format, TextEncoder, TextDecoder };
}

export const timerPromises = (): object => ({
  setImmediate: (value: unknown) => new Promise((resolve) => setImmediate(resolve, value)),
  setTimeout: (ms: number, value: unknown, { signal }: { signal?: AbortSignal } = {}) =>
    new Promise((resolve, reject) => {
      const error = () => new Error('The operation was aborted', { cause: signal?.reason });
      const abort = () => reject(Object.assign(error(), { name: 'AbortError', code: 'ABORT_ERR' }));
      if (signal?.aborted) return abort();
      signal?.addEventListener('abort', abort);
      setTimeout(resolve, ms, value);
    }),
});
