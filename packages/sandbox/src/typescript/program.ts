import type { RunOutcome } from '@tokenward/contracts';
import { PassThrough } from 'node:stream';
import { runAttempt } from '../attempt.js';
import { GuestError, toOperationError } from '../errors.js';
import { forwardPrints, MAX_PRINTED_CHARACTERS } from '../prints.js';
import type { Attempt, Program } from '../runtime.js';
import { track } from '../track.js';
import { borrowGuest } from './borrowed-guest.js';
import type { CompiledModule } from './messages.js';
import type { Pool } from './pool.js';
import { creatorTraceback } from './traceback.js';

/** A project as bytecode. Each attempt is sent what it needs, so that a process keeps nothing of any Assistant. */
export class TypeScriptProgram implements Program {
  readonly #running = new Set<Promise<unknown>>();
  #disposed = false;

  constructor(
    /** Paths by Action id. */
    private readonly actions: ReadonlyMap<string, string>,
    private readonly modules: ReadonlyMap<string, CompiledModule>,
    private readonly runners: Pool,
  ) {}

  run(attempt: Attempt): Promise<RunOutcome> {
    return track(this.#running, this.#run(attempt));
  }

  async dispose(): Promise<void> {
    this.#disposed = true;
    await Promise.all(this.#running);
  }

  async #run(attempt: Attempt): Promise<RunOutcome> {
    const prints = attempt.onPrint && new PassThrough();
    const printed = prints && forwardPrints(prints, (text) => attempt.onPrint?.(text));
    let stack: string | undefined;
    const outcome = await runAttempt(attempt, async () => {
      if (this.#disposed)
        throw new GuestError('attempt_lost', 'The Assistant was unloaded before the attempt.');
      const entry = this.actions.get(attempt.action);
      if (!entry) throw new GuestError('action_failed', `The Assistant has no Action ${attempt.action}.`);

      const modules = this.#reachableFrom(entry);
      const job = {
        entry,
        modules: modules.map(({ bytecode }) => bytecode),
        features: [...new Set(modules.flatMap(({ features }) => features))],
        ownTimeMs: attempt.ownTimeMs,
        // One more than is shown, so that the cut is noticed.
        printRoom: prints ? MAX_PRINTED_CHARACTERS + 1 : 0,
        traceback: Boolean(attempt.onTraceback),
      };
      return borrowGuest(this.runners, job, {
        onPrint: (text) => prints?.write(text),
        onStack: (text) => (stack = text),
      });
    });
    prints?.end();
    await printed;
    if (stack !== undefined && outcome.type === 'failure') {
      try {
        attempt.onTraceback?.(creatorTraceback(outcome.error.message, stack, this.modules));
      } catch (error) {
        return { type: 'failure', error: toOperationError(error) };
      }
    }
    return outcome;
  }

  #reachableFrom(entry: string): CompiledModule[] {
    const paths = new Set([entry]);
    for (const path of paths) for (const next of this.modules.get(path)?.imports ?? []) paths.add(next);
    return [...paths].flatMap((path) => this.modules.get(path) ?? []);
  }
}
