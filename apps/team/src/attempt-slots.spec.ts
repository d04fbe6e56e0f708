import { afterEach, beforeEach, describe, expect, it, jest } from '@jest/globals';
import type { Slot } from '@tokenward/runner';
import { AttemptSlots } from './attempt-slots.js';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

const settle = () => jest.advanceTimersByTimeAsync(1_000);

/** Attempts that wait for a provider, and then work until they are ended. A holder is written `workspace/caller`. */
function rig(size: number) {
  const slots = new AttemptSlots(size);
  const waiting: { slot: Slot; reply(): void }[] = [];
  const working: { holder: string; end(): void }[] = [];
  const results: Promise<string | undefined>[] = [];
  async function add(holder: string, times = 1, { parks = true, bytes = 0 } = {}) {
    const [workspace_id, caller_id] = holder.split('/') as [string, string];
    async function work(slot: Slot) {
      void slot.count(bytes);
      await slot.wait(new Promise<void>((reply) => waiting.push({ slot, reply })), async () => parks);
      return new Promise<string>((done) => working.push({ holder, end: () => done(holder) }));
    }
    for (let n = 0; n < times; n++) results.push(slots.run({ workspace_id, caller_id }, work));
    // Ten are parked at a time.
    for (let n = 0; n < times; n += 100) await settle();
  }
  async function replyToAll() {
    for (const { reply } of waiting.splice(0)) reply();
    await settle();
  }
  return { slots, waiting, working, results, add, replyToAll };
}

describe('attempt slots', () => {
  it('let 200 attempts of one caller wait, 10 of them work, and another caller work beside those', async () => {
    const { add, waiting, working, replyToAll } = rig(16);
    await add('a/1', 200);
    expect(waiting).toHaveLength(200);
    await replyToAll();
    expect(working).toHaveLength(10);
    await add('a/2');
    await replyToAll();
    expect(working.at(-1)?.holder).toBe('a/2');
  });

  it('leave room for others when one caller has all that it may under way', async () => {
    const { add, waiting } = rig(16);
    await add('a/1', 260);
    expect(waiting).toHaveLength(213);
    await add('b/1');
    expect(waiting).toHaveLength(214);
  });

  it.each([
    ['cannot be parked', { parks: false }],
    ['holds much in Team', { bytes: 3 * 2 ** 20 }],
  ])('stay with an attempt that %s', async (_, kind) => {
    const { add, waiting } = rig(16);
    await add('a/1', 30, kind);
    expect(waiting).toHaveLength(10);
  });

  it('stay with an attempt from its first write on', async () => {
    const { add, waiting } = rig(1);
    await add('a/1');
    await waiting[0]?.slot.keep();
    await add('a/1');
    expect(waiting).toHaveLength(1);
  });

  it('hold up a large reply until its attempt has a slot again', async () => {
    const { add, waiting, working } = rig(1);
    await add('a/1', 2);
    waiting[1]?.reply();
    await settle();
    expect(waiting[0]?.slot.count(1_000)).toBeUndefined();
    const room = jest.fn();
    void waiting[0]?.slot.count(3 * 2 ** 20)?.then(room);
    await settle();
    expect(room).not.toHaveBeenCalled();
    working[0]?.end();
    await settle();
    expect(room).toHaveBeenCalled();
  });

  it('go first to attempts that have begun, and to those alone once they close', async () => {
    const { slots, add, waiting, working, results, replyToAll } = rig(1);
    await add('a/1', 3);
    waiting.shift()?.reply();
    await settle();
    await add('b/1');
    await replyToAll();
    working[0]?.end();
    await settle();
    slots.close();
    for (const each of [1, 2]) {
      working[each]?.end();
      await settle();
    }
    expect(await Promise.all(results)).toEqual(['a/1', 'a/1', 'a/1', undefined]);
  });

  it('lose no slot to an attempt that ends while it waits for one', async () => {
    const { slots, add, waiting, working, replyToAll } = rig(1);
    const [provider, deadline] = [2_500, 3_500].map((ms) => new Promise((due) => setTimeout(due, ms)));
    const ended = slots.run({ workspace_id: 'b', caller_id: '1' }, (slot) =>
      Promise.race([slot.wait(provider!), deadline]),
    );
    await add('a/1');
    await replyToAll();
    await jest.advanceTimersByTimeAsync(2_000);
    await ended;
    working[0]?.end();
    await add('c/1');
    expect(waiting).toHaveLength(1);
  });
});
