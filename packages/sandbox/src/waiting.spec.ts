import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, jest } from '@jest/globals';
import { afterWaiting } from './waiting.js';

it('waits up to four times as long while the process is never idle', () => {
  // With these timers the event loop does not turn.
  jest.useFakeTimers();
  const then = jest.fn();
  afterWaiting(20, then);
  jest.advanceTimersByTime(79);
  expect(then).not.toHaveBeenCalled();
  jest.advanceTimersByTime(1);
  expect(then).toHaveBeenCalledTimes(1);
  jest.useRealTimers();
});

it('can be cancelled', async () => {
  const [kept, cancelled] = [jest.fn(), jest.fn()];
  afterWaiting(1, kept);
  afterWaiting(1, cancelled)();
  while (kept.mock.calls.length === 0) await sleep(5);
  expect(cancelled).not.toHaveBeenCalled();
});
