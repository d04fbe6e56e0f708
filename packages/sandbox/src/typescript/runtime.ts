import type { Diagnostic, ProjectFiles } from '@tokenward/contracts';
import { inspectLayout } from '@tokenward/schemas';
import { rm } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { RuntimeUnavailableError } from '../errors.js';
import type { Program, Runtime } from '../runtime.js';
import { checkImports } from './check.js';
import { type CompileJob, type CompileReport, EVERY_ACTION } from './messages.js';
import { closedError, Pool } from './pool.js';
import { TypeScriptProgram } from './program.js';
import { Reaper } from './reaper.js';
import { Snapshots } from './snapshots.js';

const COMPILE_TIME_MS = 60_000;
const CHECKED_MS = 90_000;
const COMPILE_HEAP_MIB = 512;
const ESBUILD_MIB = 2048;
const SOURCE = /(?<!\.d)\.[cm]?ts$|\.([cm]?js|json)$/;

/** Runs each attempt in a clean QuickJS instance, in a child process that has no other attempt at the time. */
export class TypeScriptRuntime implements Runtime {
  readonly #reaper = new Reaper();
  readonly #snapshots = new Snapshots();
  /** A project is often loaded just after its check, and need not be compiled again. */
  readonly #checked = new WeakMap<ProjectFiles, Program[]>();
  readonly #runners: Pool;
  readonly #compilers = new Pool(
    {
      script: 'compiler',
      flags: [`--max-old-space-size=${COMPILE_HEAP_MIB}`],
      memoryMib: ESBUILD_MIB,
      keep: 0,
      usual: 2,
      most: 2,
      idleMs: 10_000,
    },
    this.#reaper,
  );
  #closed = false;

  constructor(spares: number) {
    // On so small a heap, helper threads only add to the cost of collecting garbage.
    const flags = [
      '--max-old-space-size=128',
      '--max-semi-space-size=1',
      '--single-threaded-gc',
      '--expose-gc',
    ];
    this.#runners = new Pool(
      {
        script: 'runner',
        flags,
        keep: spares,
        usual: Math.max(2, availableParallelism()),
        most: Infinity,
        idleMs: 30_000,
      },
      this.#reaper,
    );
  }

  async start(): Promise<{ confined: boolean; version: string }> {
    if (!this.#runners.version || this.#closed) this.#runners.giveBack(await this.#runners.take());
    return { confined: true, version: this.#runners.version };
  }

  async load(files: ProjectFiles): Promise<Program> {
    return this.#checked.get(files)?.pop() ?? (await this.#load(files)).program;
  }

  async check(files: ProjectFiles): Promise<Diagnostic[]> {
    const { program, actions, diagnostics } = await this.#load(files);
    try {
      return diagnostics.length > 0 ? diagnostics : await checkImports(program, actions);
    } finally {
      this.#checked.set(files, keepAWhile(program));
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([this.#runners.close(), this.#compilers.close()]);
    await this.#reaper.close();
  }

  async #load(project: ProjectFiles) {
    const files = new Map([...project].filter(([path]) => SOURCE.test(path)));
    const actions = new Map(inspectLayout(files, []).actions.map(({ id, file }) => [id, file]));
    if (this.#closed) throw closedError();
    const folder = this.#reaper.makeFolder();
    try {
      const [{ diagnostics, ...sizes }] = await Promise.all([
        this.#compile({ files, actions, folder }),
        this.start(),
      ]);
      const compiled = { folder, ...sizes, actions: [...actions.keys(), EVERY_ACTION] };
      return {
        program: new TypeScriptProgram(compiled, this.#runners, this.#snapshots),
        actions,
        diagnostics,
      };
    } catch (error) {
      await rm(folder, { recursive: true, force: true });
      throw error;
    }
  }

  async #compile(job: CompileJob): Promise<CompileReport> {
    const child = await this.#compilers.take();
    return new Promise((resolve, reject) => {
      let late = false;
      const timer = setTimeout(() => {
        late = true;
        child.kill('SIGKILL');
      }, COMPILE_TIME_MS);
      const onClose = (status: number | null, signal: string | null) => {
        clearTimeout(timer);
        const why = late
          ? `it took more than ${COMPILE_TIME_MS / 1000} s`
          : `the compiler ended with ${signal ?? `status ${status}`}, as it does when it runs out of memory or esbuild cannot run`;
        reject(new RuntimeUnavailableError(`The Assistant's TypeScript could not be compiled: ${why}.`));
      };
      child.once('close', onClose).once('message', (report: CompileReport) => {
        clearTimeout(timer);
        this.#compilers.giveBack(child.off('close', onClose));
        resolve(report);
      });
      child.send(job);
    });
  }
}

/** Disposes of the program unless it has been taken out of the list by then. */
function keepAWhile(program: Program): Program[] {
  const kept = [program];
  setTimeout(
    () =>
      void kept
        .pop()
        ?.dispose()
        .catch(() => undefined),
    CHECKED_MS,
  ).unref();
  return kept;
}
