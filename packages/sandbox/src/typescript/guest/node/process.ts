const output = {
  isTTY: false,
  write: (text: unknown) => (console.log(String(text).replace(/\n$/, '')), true),
};
const ignore = (): object => process;

function hrtime([seconds, nanoseconds] = [0, 0]): number[] {
  const ns = performance.now() * 1e6 - seconds * 1e9 - nanoseconds;
  return [Math.floor(ns / 1e9), ns % 1e9];
}

/** The same on every host, so that a library's `User-Agent` is the same when a plan is applied. */
export const process: object = {
  env: {},
  argv: [],
  title: 'tokenward',
  version: 'v20.19.0',
  // With no `node` here, libraries choose `fetch` over sockets.
  versions: {},
  platform: 'linux',
  arch: 'wasm32',
  pid: 1,
  stdout: output,
  stderr: output,
  cwd: () => '/',
  uptime: () => performance.now() / 1000,
  hrtime: Object.assign(hrtime, { bigint: () => BigInt(performance.now()) * 1_000_000n }),
  nextTick: (callback: (...args: unknown[]) => void, ...args: unknown[]) =>
    queueMicrotask(() => callback(...args)),
  emitWarning: (warning: unknown) => console.warn(warning),
  ...{ on: ignore, once: ignore, off: ignore, removeListener: ignore },
};
