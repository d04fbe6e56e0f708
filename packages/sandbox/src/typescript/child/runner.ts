// A child process that runs attempts one after another, each in a QuickJS instance that holds nothing of the last.
import { readFileSync } from 'node:fs';
import { deserialize } from 'node:v8';
import type { AttemptJob, Delivered, FromRunner, Greeting, ToRunner } from '../messages.js';
import { Instance } from './instance.js';
import { type Parked, Session } from './session.js';

/** How many instances with an Action's libraries stand ready, and for how long after the last attempt. */
const MAX_WARM = 3;
const WARM_MS = 10_000;

// An error thrown into a guest takes its stack along, which would name this host's paths.
Error.stackTraceLimit = 0;
process.env.TZ = 'UTC';

let plain = Instance.restore();
/** By their snapshot's path. The last was used last. */
const warm = new Map<string, Promise<Instance>>();
let session: Session | undefined;

const cooling = setTimeout(() => {
  if (session) return void cooling.refresh();
  warm.clear();
  globalThis.gc?.();
}, WARM_MS).unref();

/** Nothing, if the snapshot has not been made or has been dropped. */
function restore(snapshot: string): Promise<Instance> | undefined {
  try {
    return Instance.restore(readFileSync(snapshot));
  } catch {
    return undefined;
  }
}

function keepWarm(snapshot: string, instance: Promise<Instance> | undefined): void {
  if (instance) warm.set(snapshot, instance);
  for (const path of [...warm.keys()].slice(0, -MAX_WARM)) warm.delete(path);
}

function send(messages: FromRunner[]): void {
  process.send?.(messages);
}

async function take(job: AttemptJob, { line, parked, parks }: Delivered): Promise<void> {
  const { snapshot = '' } = job;
  const state = parked && (deserialize(parked) as Parked);
  const imported = (state ? state.isImported : snapshot)
    ? (warm.get(snapshot) ?? restore(snapshot))
    : undefined;
  if (state?.isImported && !imported) return send([{ ending: { death: 'lost', reusable: true } }]);
  if (imported) warm.delete(snapshot);
  session = new Session(await (imported ?? plain), job, imported !== undefined, {
    send,
    onLeft(isClean) {
      if (imported) keepWarm(snapshot, isClean ? imported : restore(snapshot));
      else if (!isClean) plain = Instance.restore();
      session = undefined;
      cooling.refresh();
    },
  });
  if (!state) return session.start(line, parks);
  session.resume(state);
  session.reply(line, parks);
}

const version = `QuickJS ${(await plain).vm.versions.quickjs}`;
process.on('message', (message: ToRunner) => {
  if ('request' in message) session?.[message.request === 'park' ? 'park' : 'end']();
  else if (message.job) void take(message.job, message);
  else session?.reply(message.line, message.parks);
});
process.send?.({ version } satisfies Greeting);
