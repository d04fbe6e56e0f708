import type { RunOutcome, ProjectFiles } from '@tokenward/contracts';
import { inspectLayout, parser } from '@tokenward/schemas';
import { posix } from 'node:path';
import Type from 'typebox';
import { runAttempt } from '../attempt.js';
import { GuestError } from '../errors.js';
import { forwardPrints } from '../prints.js';
import type { Attempt, Program } from '../runtime.js';
import { track } from '../track.js';
import type { Child } from './fork-server.js';
import { assign, report } from './jobs.js';
import { remove, writeFiles } from './project-folder.js';

const IMPORTABLE = /^(actions|lib)\/.*\.py$/;

const MAX_NAME_BYTES = 255;

const parseBytecode = parser(Type.Record(Type.String(), Type.String()));

/** A project in its folder. Its files are not kept in memory. */
export class PythonProgram implements Program {
  readonly #modules = new Map<string, string>();
  readonly #needsEventLoop: boolean;
  readonly #running = new Set<Promise<unknown>>();
  #disposed = false;

  constructor(
    private readonly root: string,
    files: ProjectFiles,
    private readonly takeChild: () => Promise<Child>,
  ) {
    for (const { id, file } of inspectLayout(files, []).actions)
      this.#modules.set(id, `actions.${posix.parse(file).name}`);
    this.#needsEventLoop = [...files].some(
      ([path, source]) => IMPORTABLE.test(path) && Buffer.from(source).includes('asyncio'),
    );
  }

  run(attempt: Attempt): Promise<RunOutcome> {
    return track(this.#running, this.#run(attempt));
  }

  async dispose(): Promise<void> {
    this.#disposed = true;
    await Promise.all(this.#running);
    await remove(this.root);
  }

  async #run(attempt: Attempt): Promise<RunOutcome> {
    let printed: Promise<void> | undefined;
    const outcome = await runAttempt(attempt, async () => {
      if (this.#disposed)
        throw new GuestError('attempt_lost', 'The Assistant was unloaded before the attempt.');
      const module = this.#modules.get(attempt.action);
      if (!module) throw new GuestError('action_failed', `The Assistant has no Action ${attempt.action}.`);

      const child = await this.takeChild();
      const prints = attempt.onPrint && child.prints();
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
    return outcome;
  }
}

/**
 * Has a confined child compile the sources, which runs none of them, and writes the bytecode beside them. No attempt
 * can write there. A project that defeats the compiler just goes without.
 */
export async function cacheBytecode(
  child: Child,
  root: string,
  files: ProjectFiles,
  version: string,
): Promise<void> {
  const sources = [...files.keys()].filter((path) => IMPORTABLE.test(path));
  const bytecode = parseBytecode(
    await report(child, { job: 'compile', root, sources }).catch(() => undefined),
  );
  if (!bytecode.ok) return;
  const tag = `cpython-${version.split('.', 2).join('')}`;
  const cache = new Map<string, Uint8Array>();
  for (const source of sources) {
    const { dir, name } = posix.parse(source);
    const code = bytecode.value[source];
    const cached = `${name}.${tag}.pyc`;
    if (code && Buffer.byteLength(cached) <= MAX_NAME_BYTES)
      cache.set(`${dir}/__pycache__/${cached}`, Buffer.from(code, 'base64'));
  }
  await writeFiles(root, cache);
}
