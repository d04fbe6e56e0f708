// A child process that runs attempts one after another, each in a QuickJS instance that holds nothing of the last.
import { readFileSync } from 'node:fs';
import type { AttemptJob, FromRunner, Greeting, ToRunner } from '../messages.js';
import { Instance } from './instance.js';
import { Session } from './session.js';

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

async function start(job: AttemptJob, invocation: string): Promise<void> {
  const { snapshot = '' } = job;
  const imported = snapshot ? (warm.get(snapshot) ?? restore(snapshot)) : undefined;
  warm.delete(snapshot);
  const instance = await (imported ?? plain);
  session = new Session(instance, job, (message: FromRunner) => {
    process.send?.(message);
    if (!('ending' in message)) return;
    const isClean = !session?.threw && instance.reset();
    if (imported) keepWarm(snapshot, isClean ? imported : restore(snapshot));
    else if (!isClean) plain = Instance.restore();
    session = undefined;
    cooling.refresh();
  });
  session.start(invocation, imported !== undefined);
}

const version = `QuickJS ${(await plain).vm.versions.quickjs}`;
process.on('message', ({ line, job }: ToRunner) => {
  if (line === undefined) session?.end();
  else if (job) void start(job, line);
  else session?.reply(line);
});
process.send?.({ version } satisfies Greeting);
