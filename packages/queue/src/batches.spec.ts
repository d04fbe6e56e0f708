import { setImmediate } from 'node:timers/promises';
import { afterEach, expect, it, jest } from '@jest/globals';
import { Batches } from './batches.js';

afterEach(() => void jest.useRealTimers());

function batches() {
  jest.useFakeTimers({ doNotFake: ['setImmediate'] });
  const sent: { items: string[]; resolve(result: number): void; reject(error: Error): void }[] = [];
  const send = (items: string[]) =>
    new Promise<number>((resolve, reject) => sent.push({ items, resolve, reject }));
  return { subject: new Batches(send), sent, items: () => sent.map(({ items }) => items.join('')) };
}

it('never answers an item from a request that was sent before it came', async () => {
  const { subject, sent, items } = batches();
  const results = ['a', 'b', 'c'].map((item) => subject.add(item));
  expect(items()).toEqual(['a']);
  sent[0]!.resolve(1);
  await results[0];
  results.push(subject.add('d'));
  sent[1]!.resolve(2);
  await results[1];
  sent[2]!.resolve(3);
  expect([await Promise.all(results), items()]).toEqual([
    [1, 2, 2, 3],
    ['a', 'bc', 'd'],
  ]);
});

it('keeps lanes apart', () => {
  const { subject, items } = batches();
  for (const lane of ['x', 'y']) void subject.add(lane, lane);
  expect(items()).toEqual(['x', 'y']);
});

it('fails only the items of the request that failed', async () => {
  const { subject, sent } = batches();
  const [first, second] = [subject.add('a'), subject.add('b')];
  sent[0]!.reject(new Error('down'));
  await expect(first).rejects.toThrow('down');
  sent[1]!.resolve(2);
  expect(await second).toBe(2);
});

it('does not wait long behind a request that hangs', async () => {
  const { subject, sent, items } = batches();
  void subject.add('a');
  void subject.add('b');
  jest.advanceTimersByTime(20);
  void subject.add('c');
  sent[0]!.resolve(1);
  await setImmediate();
  expect(items()).toEqual(['a', 'b']);
});
