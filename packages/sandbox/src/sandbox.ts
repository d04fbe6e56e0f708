import type { ProjectFiles, SourceLanguage } from '@tokenward/contracts';
import { RuntimeUnavailableError } from './errors.js';
import { type Description, PythonRuntime } from './python/runtime.js';
import type { Program, Runtime, RuntimeStatus } from './runtime.js';

export interface SandboxOptions {
  /** The interpreter's command or path. A shim or a virtual environment is resolved to the real one. */
  python?: string;
  /** Runs Python with no Landlock or seccomp. For one's own code only. */
  unconfinedPython?: boolean;
  /** How many instances to keep ready. */
  spares?: number;
}

/** Runs Action code. It starts nothing until it is needed, and keeps Node alive from then until `close`. */
export class Sandbox {
  readonly #python: PythonRuntime;

  constructor({ python = 'python3', unconfinedPython = false, spares = 2 }: SandboxOptions = {}) {
    this.#python = new PythonRuntime({ command: python, confined: !unconfinedPython, spares });
  }

  /** Starts the runtime if needed. Never throws. */
  async status(language: SourceLanguage): Promise<RuntimeStatus> {
    try {
      return { available: true, ...(await this.#runtime(language).start()) };
    } catch (error) {
      return { available: false, reason: (error as Error).message };
    }
  }

  /** Throws {@link RuntimeUnavailableError}. */
  async load(files: ProjectFiles, language: SourceLanguage): Promise<Program> {
    return this.#runtime(language).load(files);
  }

  /** Imports a project in a confined child, and gives what `shimpz._describe` finds. Never rejects. */
  describePython(files: ProjectFiles): Promise<Description> {
    return this.#python.describe(files);
  }

  /** Ends every process, with any attempt in flight, and removes every temporary file. */
  close(): Promise<void> {
    return this.#python.close();
  }

  #runtime(language: SourceLanguage): Runtime {
    if (language === 'python') return this.#python;
    throw new RuntimeUnavailableError(
      'This build runs no TypeScript Actions. Write the Assistant in Python.',
    );
  }
}
