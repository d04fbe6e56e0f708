import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import getPort from 'get-port';

export const inRepo = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const CLI = inRepo('apps/cli/bin/tokenward.js');

/** What a child needs of this process's environment, and none of its servers or settings. */
export const BASE_ENV = {
  PATH: process.env.PATH,
  HOME: process.env.HOME,
  NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE,
  TOKENWARD_PYTHON: process.env.TOKENWARD_PYTHON,
};

/** How this machine reaches the package registries, for a child that packs libraries. */
export const REGISTRY_ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) =>
    /^(npm_config_|pip_|ssl_cert_|requests_ca_|node_extra_ca_)|_proxy$/i.test(name),
  ),
);

/** Optimizing the database's WebAssembly takes more of a start's CPU than a test gets back. The benchmark keeps it. */
export const NODE_FLAGS = process.env.TEST_RUN_FOLDER ? ['--liftoff-only'] : [];

export const freePort = () => getPort({ host: '127.0.0.1' });

export type Child = ReturnType<typeof start>;

/** A Node process that leads a process group of its own, as a command in a terminal does. */
export function start(args: string[], env: NodeJS.ProcessEnv, cwd?: string) {
  const child = spawn(process.execPath, [...NODE_FLAGS, ...args], {
    env: { ...BASE_ENV, ...env },
    cwd,
    detached: true,
  });
  const self = {
    pid: child.pid!,
    stdin: child.stdin,
    stdout: '',
    stderr: '',
    exited: once(child, 'close').then(([code]) => code as number | null),
    signal: (signal: NodeJS.Signals) => void child.kill(signal),
    stop: (signal: NodeJS.Signals = 'SIGTERM') => (child.kill(signal), self.exited),
    onOutput: (listener: (text: string) => void) =>
      [child.stdout, child.stderr].forEach((stream) => stream.on('data', listener)),
    /** Waits for the process to print this on stderr. */
    said: (text: string) =>
      until(() => {
        if (self.stderr.includes(text)) return true;
        if (child.exitCode !== null) throw new Error(`It ended without saying "${text}": ${self.stderr}`);
        return false;
      }),
  };
  child.stdout.setEncoding('utf8').on('data', (text) => (self.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (self.stderr += text));
  return self;
}

export async function runToEnd(args: string[], env: NodeJS.ProcessEnv, cwd?: string, stdin = '') {
  const child = start(args, env, cwd);
  child.stdin.end(stdin);
  return { code: await child.exited, stdout: child.stdout, stderr: child.stderr };
}

export async function until<T>(look: () => T | Promise<T>): Promise<NonNullable<T>> {
  for (let tries = 0; tries < 2_000; tries++) {
    const found = await look();
    if (found) return found;
    await sleep(25);
  }
  throw new Error('What was awaited never happened.');
}

/** A promise that a test resolves when it chooses. */
export function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}
