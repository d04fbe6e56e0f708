import type { Delivery, FetchFrame, FetchReply, StartFrame } from '@tokenward/contracts';
import { setTimeout } from 'node:timers/promises';
import type { Attempt } from '../src/index.js';

export const OPERATION_ID = '3f2b8c1e-5d4a-4b6f-9c7d-0a1b2c3d4e5f';

export type Overrides = Partial<Omit<Attempt, 'invocation'>> & {
  invocation?: Partial<StartFrame>;
  onFetch?(frame: FetchFrame): Promise<FetchReply>;
};

export function reply(body: string): FetchReply {
  return {
    status: 200,
    headers: [['Content-Type', 'text/plain']],
    body: Buffer.from(body).toString('base64'),
  };
}

/** Plays Team's side of the channel: each call goes to `onFetch`, one at a time, and a timer fires if it comes first. */
export function attemptWith({
  invocation,
  onFetch = async ({ url }) => reply(url),
  ...rest
}: Overrides): Attempt {
  const pending: Promise<Pick<Delivery, 'call' | 'reply'>>[] = [];
  let [calls, elapsed] = [0, 0];
  return {
    action: 'try-it',
    invocation: {
      format: 1,
      input: {},
      stored_inputs: [],
      files: {},
      operation_id: OPERATION_ID,
      ...invocation,
    },
    deadline: Date.now() + 30_000,
    ownTimeMs: 8_000,
    onNotice(frame) {
      if (frame.type !== 'fetch') return;
      const call = calls++;
      pending.push(Promise.resolve(pending.at(-1)).then(async () => ({ call, reply: await onFetch(frame) })));
      pending.at(-1)?.catch(() => undefined);
    },
    async onWait(ms) {
      const timer = ms === undefined ? [] : [setTimeout(Math.min(ms, 60_000), undefined, { ref: false })];
      const next = await Promise.race([...pending.slice(0, 1), ...timer]);
      if (next) void pending.shift();
      else elapsed += ms ?? 0;
      return { now: (invocation?.repeatable?.now ?? 0) + elapsed, elapsed, ...next };
    },
    ...rest,
  };
}
