import { setTimeout as sleep } from 'node:timers/promises';

/** Whether it came true in time. */
export async function within(seconds: number, look: () => unknown, everyMs = 25): Promise<boolean> {
  const deadline = Date.now() + seconds * 1000;
  while (!(await look())) {
    if (Date.now() > deadline) return false;
    await sleep(everyMs);
  }
  return true;
}
