import { Env } from './env.js';
import { reasonOf } from './process.js';

/** Runs an operator's one-off command as this process. Its report goes to stdout, and a failure to stderr with status 1. */
export async function runScript(task: (env: Env) => Promise<string>): Promise<void> {
  try {
    process.stdout.write(`${await task(new Env(process.env))}\n`);
  } catch (error) {
    process.stderr.write(`${reasonOf(error as Error)}\n`);
    process.exitCode = 1;
  }
}
