import { inRepo, runToEnd } from '../support/processes.js';
import type { play } from './scenario.js';

/** Runs `npm run faults` for one mode, and gives its exit code with its report. */
export async function runFaults(...args: string[]) {
  const main = inRepo('tests/faults/main.ts');
  const { code, stdout, stderr } = await runToEnd(
    ['--import', 'tsx', main, '--seed', '1', ...args],
    {},
    inRepo(''),
  );
  if (!stdout) throw new Error(stderr);
  return { code, ...(JSON.parse(stdout) as Awaited<ReturnType<typeof play>>) };
}
