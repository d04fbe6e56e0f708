import type { Diagnostic, Format, ProjectFiles, SourceLanguage } from '@tokenward/contracts';
import { type Description, PythonRuntime } from './python/runtime.js';
import type { Program, Runtime, RuntimeStatus } from './runtime.js';
import { TypeScriptRuntime } from './typescript/runtime.js';

export interface SandboxOptions {
  /** The interpreter's command or path. A shim or a virtual environment is resolved to the real one. */
  python?: string;
  /** Runs Python with no Landlock or seccomp. For one's own code only. */
  unconfinedPython?: boolean;
  /** How many instances of each language to keep ready. TypeScript's are whole processes, so it keeps at most one. */
  spares?: number;
}

/** Runs Action code. It starts nothing until it is needed, and keeps Node alive from then until `close`. */
export class Sandbox {
  readonly #python: PythonRuntime;
  readonly #typescript: TypeScriptRuntime;

  constructor({ python = 'python3', unconfinedPython = false, spares = 2 }: SandboxOptions = {}) {
    this.#python = new PythonRuntime({ command: python, confined: !unconfinedPython, spares });
    this.#typescript = new TypeScriptRuntime(Math.min(spares, 1));
  }

  /** Starts the runtime if needed. Never throws. */
  async status(language: SourceLanguage): Promise<RuntimeStatus> {
    try {
      return { available: true, ...(await this.#runtime(language).start()) };
    } catch (error) {
      return { available: false, reason: (error as Error).message };
    }
  }

  /** Throws `RuntimeUnavailableError`. */
  async load(files: ProjectFiles, language: SourceLanguage): Promise<Program> {
    return this.#runtime(language).load(files);
  }

  /** Imports a project in a confined child, and gives what `shimpz._describe` finds. Never rejects. */
  describePython(files: ProjectFiles, format: Format, ownTimeMs?: number): Promise<Description> {
    return this.#python.describe(files, format, ownTimeMs);
  }

  /** Links a project with its libraries and imports it in the sandbox. Throws `RuntimeUnavailableError`. */
  checkTypeScript(files: ProjectFiles): Promise<Diagnostic[]> {
    return this.#typescript.check(files);
  }

  /** Ends every process, with any attempt in flight, and removes every temporary file. */
  async close(): Promise<void> {
    await Promise.all([this.#python.close(), this.#typescript.close()]);
  }

  #runtime(language: SourceLanguage): Runtime {
    return language === 'python' ? this.#python : this.#typescript;
  }
}
