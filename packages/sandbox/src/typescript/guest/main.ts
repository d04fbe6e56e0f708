import type { Action, Context } from '@tokenward/sdk';
import {
  type FetchFrame,
  type FetchReply,
  type InvocationFrame,
  runAction,
  type RunningAttempt,
  type TerminalFrame,
  toFailure,
} from '@tokenward/sdk/runtime';
import { host } from './host.js';
import { define, load } from './modules.js';
import './random.js';
import { wake } from './timers.js';

interface Settings {
  entry: string;
  prints: boolean;
  traceback: boolean;
}

/** Enough for the host to refuse a frame as too large, or to cut a print, without taking all of it. */
const MAX_SENT_LENGTH = 2 ** 20;

let settings: Settings;
let attempt: RunningAttempt | undefined;
let onReply: (reply: FetchReply) => void;

function line(frame: FetchFrame | TerminalFrame): string {
  return JSON.stringify(frame).slice(0, MAX_SENT_LENGTH);
}

function fetch(frame: FetchFrame): Promise<FetchReply> {
  host('fetch', line(frame));
  return new Promise((resolve) => (onReply = resolve));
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
  wake,
  fail,
  reply: (json: string) => onReply(JSON.parse(json) as FetchReply),
  stall: () => fail(new Error('the Action awaits a promise that nothing will settle')),
  start(json: string) {
    Reflect.deleteProperty(globalThis, 'entries');
    let invocation;
    [settings, invocation] = JSON.parse(json) as [Settings, InvocationFrame];
    const action = load(settings.entry).run as Action;
    attempt = runAction(settings.traceback ? withCallSites(action) : action, invocation, { fetch, finish });
  },
};
export type Entry = keyof typeof entries;

Object.assign(globalThis, {
  entries,
  console: { log: print, info: print, warn: print, error: print, debug: print },
});
