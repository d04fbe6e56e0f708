// A child process that runs attempts one after another, each in a QuickJS instance that holds nothing of the last.
import type { AttemptJob, FromRunner, Greeting, ToRunner } from '../messages.js';
import { Instance, prelude } from './instance.js';
import { Session } from './session.js';

// An error thrown into a guest takes its stack along, which would name this host's paths.
Error.stackTraceLimit = 0;

let spare = Instance.boot([]);
let session: Session | undefined;

async function start(job: AttemptJob, invocation: string): Promise<void> {
  // An extension can be linked only into a new instance. The spare is then left for the next attempt.
  const extensions = job.features.filter((feature) => feature !== 'url');
  const instance = await (extensions.length > 0 ? Instance.boot(extensions) : spare);
  session = new Session(instance, job, (message: FromRunner) => {
    process.send?.(message);
    if (!('ending' in message)) return;
    if (extensions.length === 0 && (session?.threw || !instance.reset())) spare = Instance.boot([]);
    session = undefined;
  });
  session.start(invocation);
}

await spare;
process.on('message', ({ line, job }: ToRunner) => {
  if (line === undefined) session?.end();
  else if (job) void start(job, line);
  else session?.reply(line);
});
process.send?.({ version: prelude.version } satisfies Greeting);
