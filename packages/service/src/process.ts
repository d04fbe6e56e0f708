import type { RunningApp } from './app.js';
import { Env } from './env.js';

/** Resolves at the first SIGINT or SIGTERM. Later ones are ignored, because npm passes Ctrl-C on a second time. */
export function untilStopped(): Promise<void> {
  return new Promise((resolve) => {
    process.on('SIGINT', resolve).on('SIGTERM', resolve);
  });
}

/** Runs one app as this process. A failure to start is one line on stderr and exit status 1. */
export async function runAlone(start: (env: Env) => Promise<RunningApp>): Promise<never> {
  const app = await (async () => start(new Env(process.env)))().catch((error: Error) => {
    process.stderr.write(`${reasonOf(error)}\n`);
    return process.exit(1);
  });
  await untilStopped();
  await app.close();
  process.exit(0);
}

/** A connection that fails on several addresses has no message of its own. */
export function reasonOf(error: Error): string {
  return error instanceof AggregateError ? reasonOf(error.errors[0]) : error.message.trim();
}
