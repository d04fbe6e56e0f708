import type { Action, Context } from '@tokenward/sdk';
import {
  type ActionFrame,
  type Delivery,
  type FetchFrame,
  type FetchReply,
  runAction,
  type RunningAttempt,
  type StartFrame,
  type TerminalFrame,
  toFailure,
} from '@tokenward/sdk/runtime';
import { host } from './host.js';
import { define, load } from './modules.js';
import './random.js';
import { advanceTo, fireTimer, nextTimerMs, timeElapsed } from './timers.js';

interface Settings {
  entry: string;
  prints: boolean;
  traceback: boolean;
}

/** Enough for the host to refuse a frame as too large, or to cut a print, without taking all of it. */
const MAX_SENT_LENGTH = 2 ** 20;

let settings: Settings;
let attempt: RunningAttempt | undefined;
let invocation: StartFrame;
let calls = 0;
const awaited = new Map<number, (reply: FetchReply) => void>();

function line(frame: ActionFrame): string {
  return JSON.stringify(frame).slice(0, MAX_SENT_LENGTH);
}

function tell(frame: ActionFrame): void {
  host('send', JSON.stringify(frame));
}

function fetch(frame: FetchFrame): Promise<FetchReply> {
  tell(frame);
  return new Promise((resolve) => awaited.set(calls++, resolve));
}

function makeRepeatable({ seed, now }: NonNullable<StartFrame['repeatable']>): void {
  host('seed', seed);
  host('clock', String(now));
  // QuickJS's own counts from the instance's boot.
  Object.assign(globalThis, { performance: { now: timeElapsed, timeOrigin: now } });
}

function finish(frame: TerminalFrame, thrown?: unknown): void {
  if (frame.type !== 'failure') return void host('end', line(frame));
  const { error_type, message } = frame.failure;
  if (error_type === 'InternalError' && message.startsWith('out of memory')) host('outOfMemory', '');
  if (settings.traceback) host('stack', thrown instanceof Error ? String(thrown.stack) : '');
  host('fail', line(frame));
}

function fail(error: unknown): void {
  if (attempt) attempt.fail(error);
  else finish({ type: 'failure', failure: toFailure(error, new Set()) }, error);
}

/** QuickJS's stacks stop at an `await`, so a failed call is given the stack of the place that made it. */
function withCallSites(action: Action): Action {
  function handler(input: never, ctx: Context) {
    const { fetch } = ctx;
    ctx.fetch = (...args) => {
      const { stack } = new Error();
      return fetch(...args).catch((error: Error) => Promise.reject(Object.assign(error, { stack })));
    };
    return action.handler(input, ctx);
  }
  return action?.declaration ? { ...action, handler } : action;
}

function show(value: unknown): string {
  if (typeof value !== 'object' || value === null || value instanceof Error) return String(value);
  try {
    return JSON.stringify(value instanceof Map || value instanceof Set ? [...value] : value);
  } catch {
    return Object.prototype.toString.call(value);
  }
}

function print(...values: unknown[]): void {
  if (settings.prints) host('print', `${values.map(show).join(' ').slice(0, MAX_SENT_LENGTH)}\n`);
}

/** What the host calls. */
const entries = {
  define,
  fail,
  deliver(json: string) {
    const { now, elapsed, call = -1, reply } = JSON.parse(json) as Delivery;
    if (invocation.repeatable) host('clock', String(now));
    advanceTo(elapsed);
    if (!reply) return fireTimer();
    awaited.get(call)?.(reply);
    awaited.delete(call);
  },
  idle() {
    const ms = nextTimerMs();
    if (ms === undefined && awaited.size === 0)
      fail(new Error('the Action awaits a promise that nothing will settle'));
    else host('wait', line({ type: 'wait', ms }));
  },
  start(json: string) {
    Reflect.deleteProperty(globalThis, 'entries');
    [settings, invocation] = JSON.parse(json) as [Settings, StartFrame];
    if (invocation.repeatable) makeRepeatable(invocation.repeatable);
    const action = load(settings.entry).run as Action;
    attempt = runAction(settings.traceback ? withCallSites(action) : action, invocation, {
      fetch,
      tell,
      finish,
    });
  },
};
export type Entry = keyof typeof entries;

Object.assign(globalThis, {
  entries,
  console: { log: print, info: print, warn: print, error: print, debug: print },
});
