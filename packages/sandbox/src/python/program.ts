import { type Format, isLibraryFile, type ProjectFiles, type RunOutcome } from '@tokenward/contracts';
import { inspectLayout } from '@tokenward/schemas';
import { posix } from 'node:path';
import { runAttempt } from '../attempt.js';
import { GuestError } from '../errors.js';
import { isOurs } from '../is-ours.js';
import { forwardPrints } from '../prints.js';
import type { Attempt, Program } from '../runtime.js';
import { track } from '../track.js';
import { type Bytecode, isOwnModule } from './bytecode.js';
import type { Child } from './forker.js';
import { assign } from './jobs.js';
import { isIntact, remove } from './project-folder.js';
import type { WarmParents } from './warm-parents.js';

/** Where a program's attempts get their processes. Only confined code has warm parents. */
export interface Processes {
  takeChild(format: Format): Promise<Child>;
  /** Its path. Once it is gone, the runtime starts over in another folder. */
  socket: string;
  warm: WarmParents | undefined;
  /** Runs one piece of work at a time, for all programs. */
  inBackground: (work: () => Promise<void>) => Promise<void>;
}

/** A project in its folder. Its files are not kept in memory. */
export class PythonProgram implements Program {
  readonly #modules = new Map<string, string>();
  readonly #needsEventLoop: boolean;
  readonly #running = new Set<Promise<unknown>>();
  readonly #warm: WarmParents | undefined;
  #disposed = false;

  constructor(
    private readonly root: string,
    files: ProjectFiles,
    private readonly bytecode: Bytecode,
    private readonly processes: Processes,
  ) {
    for (const { id, file } of inspectLayout(files, []).actions)
      this.#modules.set(id, posix.parse(file).name);
    const hasLibraries = [...files.keys()].some(isLibraryFile);
    this.#warm = hasLibraries ? processes.warm : undefined;
    this.#needsEventLoop =
      hasLibraries ||
      [...files].some(([path, source]) => isOwnModule(path) && Buffer.from(source).includes('asyncio'));
  }

  isIntact(): boolean {
    return isIntact(this.root) && isOurs(this.processes.socket);
  }

  run(attempt: Attempt): Promise<RunOutcome> {
    return track(this.#running, this.#run(attempt));
  }

  async dispose(): Promise<void> {
    this.#disposed = true;
    await Promise.all(this.#running);
    await Promise.all([this.bytecode.stop(), this.#warm?.forget(this.root)]);
    await remove(this.root);
  }

  async #run(attempt: Attempt): Promise<RunOutcome> {
    let printed: Promise<void> | undefined;
    const outcome = await runAttempt(attempt, async () => {
      if (this.#disposed)
        throw new GuestError('attempt_lost', 'The Assistant was unloaded before the attempt.');
      const module = this.#modules.get(attempt.action);
      if (!module) throw new GuestError('action_failed', `The Assistant has no Action ${attempt.action}.`);

      const warm = await this.#warm?.take(this.root, attempt.ownTimeMs);
      const child = warm ?? (await this.processes.takeChild(attempt.invocation.format));
      const prints = (warm ?? attempt.onPrint) && child.prints();
      const wanted = { prints: Boolean(prints), traceback: Boolean(attempt.onTraceback) };
      assign(
        child,
        { job: 'attempt', root: this.root, module, event_loop: this.#needsEventLoop, ...wanted },
        attempt.ownTimeMs,
      );
      if (prints) printed = forwardPrints(await prints, (text) => attempt.onPrint?.(text));
      return child;
    });
    await printed;
    void this.bytecode.compileLibraries(this.processes.inBackground);
    return outcome;
  }
}
