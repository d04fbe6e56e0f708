import pRetry from 'p-retry';
import { Problem } from './problem.js';

const LONGEST_OUTAGE_MS = 15_000;

/** Repeats a step that is safe to repeat, for as long as an app or a server takes to restart. A refusal is final. */
export function retry<T>(step: () => Promise<T>, withinMs = LONGEST_OUTAGE_MS): Promise<T> {
  return pRetry(step, {
    retries: Infinity,
    minTimeout: 100,
    maxTimeout: 1_000,
    maxRetryTime: Math.max(0, Math.min(withinMs, LONGEST_OUTAGE_MS)),
    shouldRetry: ({ error }) =>
      !(error instanceof Problem) || error.code === 'unavailable' || error.code === 'internal',
  });
}
