import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { ApiError, type ProblemDocument } from './api.js';
import { retry } from './retry.js';

const problem = (status: number) => new ApiError({ status, detail: `HTTP ${status}.` } as ProblemDocument);

/** Meets each failure in turn. Gives the end, the second at which each try began, and the pauses that were announced. */
async function through(failures: Error[], deadline?: number) {
  const stderr = jest.spyOn(process.stderr, 'write').mockReturnValue(true);
  const tries: number[] = [];
  const read = async () => {
    const failure = failures[tries.push(Date.now() / 1000) - 1];
    if (failure) throw failure;
    return 'read';
  };
  const [end] = await Promise.all([retry(read, deadline).catch((error) => error), jest.runAllTimersAsync()]);
  const announced = stderr.mock.calls.map(([line]) => Number(/again in (\d+) s/.exec(String(line))?.[1]));
  return { end, tries, announced };
}

beforeEach(() => void jest.useFakeTimers({ now: 0 }));
afterEach(() => void jest.useRealTimers().restoreAllMocks());

test('outlasts an outage, and announces each pause as it doubles up to half a minute', async () => {
  const cutOff = new TypeError('terminated');
  const outage = [cutOff, ...Array(4).fill(new Error('No answer.')), problem(503), problem(429)];
  expect(await through(outage)).toEqual({
    end: 'read',
    tries: [0, 1, 3, 7, 15, 31, 61, 91],
    announced: [1, 2, 4, 8, 16, 30, 30],
  });
});

test('takes a refusal as final', async () => {
  expect(await through([problem(401)])).toEqual({ end: problem(401), tries: [0], announced: [] });
});

test('begins no pause that would end after the deadline', async () => {
  const outage = Array(9).fill(problem(503));
  expect(await through(outage, 5_000)).toMatchObject({ end: problem(503), tries: [0, 1, 3] });
});
