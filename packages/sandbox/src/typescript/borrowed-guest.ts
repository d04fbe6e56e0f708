import { Duplex } from 'node:stream';
import { outOfOwnTime } from '../clock.js';
import { GuestError, outOfMemory } from '../errors.js';
import type { Guest } from '../runtime.js';
import type { AttemptJob, Death, Ending, FromRunner, ToRunner } from './messages.js';
import type { Pool } from './pool.js';

const ABANDON_MS = 1_000;
const CRASHED = new GuestError('action_crashed', 'The Action crashed its JavaScript engine.');

interface Listeners {
  onPrint(text: string): void;
  onStack(text: string): void;
  onSaved(bytes: number): void;
}

/** Gives one attempt a process and a channel of its own. The process is killed if the guest must be stopped while it runs. */
export async function borrowGuest(runners: Pool, job: AttemptJob, listeners: Listeners): Promise<Guest> {
  const child = await runners.take();
  let death = CRASHED;
  let borrowed = true;
  let first = true;
  let waits = false;
  let onRelease = (): void => undefined;

  const channel = new Duplex({
    decodeStrings: false,
    read() {},
    write(line: string, _encoding, done) {
      if (borrowed) child.send((first ? { line, job } : { line }) satisfies ToRunner);
      first = waits = false;
      done();
    },
  });
  channel.once('end', () => channel.destroy());

  function onMessage(message: FromRunner): void {
    if ('ending' in message) end(message.ending);
    else if ('print' in message) listeners.onPrint(message.print);
    else if ('savedBytes' in message) listeners.onSaved(message.savedBytes);
    else {
      waits = message.waits ?? false;
      channel.push(`${message.line}\n`);
    }
  }

  function end(ending: Ending): void {
    release({ reusable: ending.reusable });
    if ('death' in ending) {
      death = deathError(ending.death, job);
    } else {
      if (ending.stack !== undefined) listeners.onStack(ending.stack);
      channel.push(`${ending.line}\n`);
    }
    channel.push(null);
  }

  function onClose(_status: number | null, signal: NodeJS.Signals | null): void {
    release({ reusable: false });
    if (signal === 'SIGKILL')
      death = new GuestError('attempt_lost', "The attempt's process was ended from outside.");
    channel.push(null);
  }

  function release({ reusable }: { reusable: boolean }): void {
    if (!borrowed) return;
    borrowed = false;
    child.off('message', onMessage).off('close', onClose);
    if (reusable) runners.giveBack(child);
    else child.kill('SIGKILL');
    onRelease();
  }

  child.on('message', onMessage).on('close', onClose);
  return {
    channel,
    async stop() {
      // Planning often ends here, and a new process costs as much as fifty attempts.
      if (borrowed && waits) {
        const timer = setTimeout(() => release({ reusable: false }), ABANDON_MS);
        await new Promise<void>((resolve) => ((onRelease = resolve), child.send({} satisfies ToRunner)));
        clearTimeout(timer);
      }
      release({ reusable: false });
      return death;
    },
  };
}

function deathError(death: Death, { ownTimeMs }: AttemptJob): GuestError {
  switch (death) {
    case 'out_of_memory':
      return outOfMemory();
    case 'timed_out':
      return outOfOwnTime(ownTimeMs);
    case 'crashed':
      return CRASHED;
  }
}
