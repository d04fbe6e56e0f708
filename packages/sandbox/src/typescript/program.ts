import type { RunOutcome } from '@tokenward/contracts';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { runAttempt } from '../attempt.js';
import { GuestError, toOperationError } from '../errors.js';
import { isOurs } from '../is-ours.js';
import { forwardPrints, MAX_PRINTED_CHARACTERS } from '../prints.js';
import type { Attempt, Program } from '../runtime.js';
import { track } from '../track.js';
import { BorrowedGuest } from './borrowed-guest.js';
import { type AttemptJob, BUNDLE, EVERY_ACTION, SOURCE_MAP, type SourceMap } from './messages.js';
import type { Pool } from './pool.js';
import type { Snapshots, SnapshotUse } from './snapshots.js';
import { creatorFrames, type Frame, traceback } from './traceback.js';
import { Waits } from './waits.js';

/** With less bytecode, importing anew takes no longer than putting back a snapshot. */
const SNAPSHOT_FROM_BYTES = 32 * 1024;

/** A project as bytecode in a folder of its own, so that an idle one takes next to no memory. */
export class TypeScriptProgram implements Program {
  readonly #running = new Set<Promise<unknown>>();
  readonly #waits = new Waits();
  #disposed = false;

  constructor(
    private readonly compiled: { folder: string; bytes: number; diskBytes: number; actions: string[] },
    private readonly runners: Pool,
    private readonly snapshots: Snapshots,
  ) {}

  get diskBytes(): number {
    return this.compiled.diskBytes;
  }

  isIntact(): boolean {
    return [BUNDLE, SOURCE_MAP].every((name) => isOurs(join(this.compiled.folder, name)));
  }

  run(attempt: Attempt): Promise<RunOutcome> {
    return track(this.#running, this.#run(attempt));
  }

  async dispose(): Promise<void> {
    this.#disposed = true;
    await Promise.all(this.#running);
    await rm(this.compiled.folder, { recursive: true, force: true });
  }

  async framesOf(stack: string): Promise<Frame[]> {
    const map = await readFile(join(this.compiled.folder, SOURCE_MAP), 'utf8');
    return creatorFrames(stack, JSON.parse(map) as SourceMap);
  }

  async #run(attempt: Attempt): Promise<RunOutcome> {
    let prints: PassThrough | undefined;
    let printed: Promise<void> | undefined;
    let stack: string | undefined;
    const snapshot = this.#snapshot(attempt);
    const outcome = await runAttempt(attempt, async () =>
      BorrowedGuest.start(this.runners, this.#job(attempt, snapshot?.path), this.#waits, {
        onPrint(text) {
          printed ??= forwardPrints((prints = new PassThrough()), (kept) => attempt.onPrint?.(kept));
          prints?.write(text);
        },
        onStack: (text) => (stack = text),
        onSaved: (bytes) => snapshot?.onSaved(bytes),
      }),
    );
    snapshot?.release();
    prints?.end();
    await printed;
    try {
      if (stack !== undefined && outcome.type === 'failure')
        attempt.onTraceback?.(traceback(outcome.error.message, await this.framesOf(stack)));
    } catch (error) {
      return { type: 'failure', error: toOperationError(error) };
    }
    return outcome;
  }

  #snapshot({ action, invocation }: Attempt): SnapshotUse | undefined {
    const { folder, bytes, actions } = this.compiled;
    if (bytes < SNAPSHOT_FROM_BYTES || action === EVERY_ACTION) return undefined;
    return this.snapshots.use(join(folder, `${actions.indexOf(action)}-${invocation.format}`));
  }

  #job(
    { action, invocation: { format, repeatable }, ownTimeMs, onPrint }: Attempt,
    snapshot?: string,
  ): AttemptJob {
    if (this.#disposed)
      throw new GuestError('attempt_lost', 'The Assistant was unloaded before the attempt.');
    const { folder, actions } = this.compiled;
    if (!actions.includes(action))
      throw new GuestError('action_failed', `The Assistant has no Action ${action}.`);
    return {
      ...{ action, format, repeatable, ownTimeMs, snapshot },
      bundle: join(folder, BUNDLE),
      // One more than is shown, so that the cut is noticed.
      printRoom: onPrint ? MAX_PRINTED_CHARACTERS + 1 : 0,
    };
  }
}
