import { type ChildProcess, spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export function childScript(name: string): string {
  return fileURLToPath(new URL(`../../dist/typescript/child/${name}.js`, import.meta.url));
}

export function exited(child: ChildProcess): Promise<void> {
  return new Promise((resolve) => child.once('close', () => resolve()));
}

/** A process that kills our children if we are killed: one that is busy in WebAssembly cannot notice that itself. */
export class Reaper {
  readonly #pids = new Set<number>();
  #process: ChildProcess | undefined;

  watch(child: ChildProcess): void {
    const { pid } = child;
    if (pid === undefined) return;
    this.#process ??= this.#start();
    this.#pids.add(pid);
    this.#tell();
    child.once('exit', () => {
      this.#pids.delete(pid);
      this.#tell();
    });
  }

  async close(): Promise<void> {
    if (!this.#process) return;
    this.#process.kill('SIGKILL');
    await exited(this.#process);
  }

  #tell(): void {
    this.#process?.stdin?.write(`${JSON.stringify([...this.#pids])}\n`);
  }

  #start(): ChildProcess {
    const reaper = spawn(process.execPath, [childScript('reaper')], {
      env: {},
      stdio: ['pipe', 'ignore', 'ignore'],
      detached: true,
      windowsHide: true,
    });
    // One that has failed is replaced when the next child starts.
    reaper.on('error', () => undefined).on('close', () => (this.#process = undefined));
    reaper.stdin.on('error', () => undefined);
    return reaper;
  }
}
