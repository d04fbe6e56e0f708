// What libraries expect of Node. None of it leads out of the instance but `http` and `https`, which are calls through Team.
import { addLazyGlobals } from '../lazy.js';
import { polyfills } from '../polyfills.js';
import { setImmediate } from '../timers.js';
import { absent } from './absent.js';
import { bufferModule } from './buffer.js';
import { cryptoModule } from './crypto.js';
import { httpModule } from './http.js';
import { process } from './process.js';
import { querystring } from './querystring.js';
import {
  assertModule,
  eventsModule,
  netModule,
  osModule,
  timerPromises,
  urlModule,
  utilModule,
} from './small.js';

const MODULES: Record<string, () => object> = {
  assert: assertModule,
  buffer: bufferModule,
  console: () => console,
  crypto: cryptoModule,
  events: eventsModule,
  fs: () => absent('fs', { existsSync: () => false }),
  http: () => httpModule('http:'),
  https: () => httpModule('https:'),
  net: netModule,
  os: osModule,
  path: () => Object.assign(polyfills.path(), { posix: polyfills.path() }),
  'path/posix': polyfills.path,
  perf_hooks: () => ({ performance }),
  process: () => process,
  querystring: () => querystring,
  stream: () => (nodeModule('buffer'), polyfills.stream()),
  'stream/promises': () => (nodeModule('stream') as typeof import('node:stream')).promises,
  'stream/web': polyfills.webStreams,
  string_decoder: polyfills.stringDecoder,
  timers: () => ({ setTimeout, setInterval, setImmediate, clearTimeout, clearInterval, clearImmediate }),
  'timers/promises': timerPromises,
  tty: () => absent('tty', { isatty: () => false }),
  url: urlModule,
  util: utilModule,
};

const loaded = new Map<string, object>();

export function nodeModule(name: string): object {
  const module = loaded.get(name) ?? MODULES[name]?.() ?? absent(name);
  loaded.set(name, module);
  return module;
}

export function addNodeGlobals(): void {
  Object.assign(globalThis, { global: globalThis, process, setImmediate, clearImmediate: clearTimeout });
  addLazyGlobals(['Buffer'], () => nodeModule('buffer'));
}
