import type { Action } from '../action.js';
import type { FetchReply, StartFrame, TerminalFrame } from '../contracts/channel.js';
import { runAction } from '../runtime.js';
import { enter, patchGlobals, type Scope } from './globals.js';
import { type Call, callOf } from './script.js';
import { Sleeps } from './sleeps.js';

type Ending = Exclude<TerminalFrame, { type: 'failure' }>;

/** What an attempt runs against. If one of these throws, that ends the attempt, whatever the Action catches. */
export interface Surroundings extends Pick<Scope, 'random'> {
  reply: (call: Call) => FetchReply;
  onDescribe?: (text: string) => void;
  /** If it is given, sleeps take no time. */
  onSleep?: () => void;
}

/** Runs one attempt in this process. Throws whatever the Action throws. */
export function attempt(
  action: Action,
  invocation: StartFrame,
  { reply, random, onDescribe, onSleep }: Surroundings,
): Promise<Ending> {
  const restore = patchGlobals();
  const sleeps = onSleep && new Sleeps(onSleep);
  let hasEnded = false;

  return new Promise<Ending>((resolve, reject: (thrown: unknown) => void) => {
    function fail(error: unknown): void {
      hasEnded = true;
      reject(error);
    }

    const exchange: Scope['exchange'] = async (frame) => {
      try {
        sleeps?.noteActivity();
        if (!hasEnded) return reply(callOf(frame));
      } catch (error) {
        fail(error);
      }
      // As in the sandbox, the Action stops here for good.
      return new Promise<never>(() => undefined);
    };

    sleeps?.skip().catch(fail);
    enter({ exchange, fail, random, sleeps }, () =>
      runAction(action, JSON.parse(JSON.stringify(invocation)) as StartFrame, {
        fetch: exchange,
        tell: (notice) => notice.type === 'describe' && onDescribe?.(notice.text),
        finish(frame, thrown) {
          if (frame.type === 'failure') return fail(thrown);
          hasEnded = true;
          resolve(frame);
        },
      }),
    );
  }).finally(() => {
    sleeps?.close();
    restore();
  });
}
