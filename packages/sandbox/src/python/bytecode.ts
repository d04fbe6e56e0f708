import { isLibraryFile, LIMITS, type ProjectFiles } from '@tokenward/contracts';
import { parser } from '@tokenward/schemas';
import { posix } from 'node:path';
import Type from 'typebox';
import type { Child } from './forker.js';
import { report } from './jobs.js';
import { addFiles } from './project-folder.js';

export const isOwnModule = (path: string): boolean => /^(actions|lib)\/.*\.py$/.test(path);

const MAX_NAME_BYTES = 255;
/** Of source. Its bytecode then fits in one report. */
const BATCH_BYTES = 2 ** 20;
const BATCH_TIME_MS = 60_000;

const parseBytecode = parser(Type.Record(Type.String(), Type.String()));

/**
 * Has confined children compile a project's sources, which runs none of them, and writes the bytecode beside them. No
 * attempt can write there. A source that defeats the compiler just goes without.
 */
export class Bytecode {
  readonly #own: string[];
  readonly #libraryBatches: string[][] = [];
  /** How many more bytes may be written. */
  #room: number = LIMITS.packageBytes;
  #child: Child | undefined;
  #batch: Promise<void> | undefined;

  constructor(
    private readonly root: string,
    files: ProjectFiles,
    private readonly version: string,
    private readonly takeChild: () => Promise<Child>,
  ) {
    this.#own = [...files.keys()].filter(isOwnModule);
    let bytes = Infinity;
    for (const [path, { length }] of files) {
      if (!isLibraryFile(path) || !path.endsWith('.py') || path.includes('/tests/')) continue;
      if (bytes + length > BATCH_BYTES) {
        this.#libraryBatches.push([]);
        bytes = 0;
      }
      bytes += length;
      this.#libraryBatches.at(-1)?.push(path);
    }
  }

  async compileOwn(): Promise<void> {
    await this.#compile(await this.takeChild(), this.#own, false);
  }

  /** Takes seconds, so attempts do not wait for it. Each batch is given to `enqueue`. It starts only once. */
  async compileLibraries(enqueue: (work: () => Promise<void>) => Promise<void>): Promise<void> {
    try {
      for (const batch of this.#libraryBatches.splice(0))
        await enqueue(() => (this.#batch = this.#compileBatch(batch)));
    } catch {
      // The rest is compiled as it is imported.
    }
  }

  /** Nothing is written after this has resolved. */
  async stop(): Promise<void> {
    this.#room = 0;
    void this.#child?.stop();
    await this.#batch?.catch(() => undefined);
  }

  async #compileBatch(sources: string[]): Promise<void> {
    if (this.#room <= 0) return;
    const child = (this.#child = await this.takeChild());
    if (this.#room > 0) return this.#compile(child, sources, true);
    child.channel.destroy();
    await child.stop();
  }

  async #compile(child: Child, sources: string[], background: boolean): Promise<void> {
    const job = { job: 'compile', root: this.root, sources, background } as const;
    const bytecode = parseBytecode(
      await report(child, job, background ? { ownTimeMs: BATCH_TIME_MS } : {}).catch(() => undefined),
    );
    if (!bytecode.ok) return;
    const tag = `cpython-${this.version.split('.', 2).join('')}`;
    const cache = new Map<string, Uint8Array>();
    for (const source of sources) {
      const { dir, name } = posix.parse(source);
      const code = Buffer.from(bytecode.value[source] ?? '', 'base64');
      const cached = `${name}.${tag}.pyc`;
      this.#room -= code.length;
      if (code.length > 0 && this.#room >= 0 && Buffer.byteLength(cached) <= MAX_NAME_BYTES)
        cache.set(`${dir}/__pycache__/${cached}`, code);
    }
    await addFiles(this.root, cache);
  }
}
