import pRetry from 'p-retry';
import { warn } from '../terminal.js';
import { ApiError } from './api.js';

const LONGEST_PAUSE_S = 30;

const isRefusal = (error: Error): boolean =>
  error instanceof ApiError && error.problem.status < 500 && error.problem.status !== 429;

/** Repeats a read through a restart of the server, until the deadline. A refusal, as of a revoked key, is final. */
export function retry<T>(read: () => Promise<T>, deadline = Infinity): Promise<T> {
  return pRetry(read, {
    retries: Infinity,
    minTimeout: 1_000,
    maxTimeout: LONGEST_PAUSE_S * 1_000,
    shouldRetry({ error, retriesConsumed }) {
      const seconds = Math.min(2 ** retriesConsumed, LONGEST_PAUSE_S);
      if (isRefusal(error) || Date.now() + seconds * 1_000 > deadline) return false;
      warn(`${error.message} Trying again in ${seconds} s.`);
      return true;
    },
  });
}
