import { type ChildProcess, spawn } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isOurs } from '../is-ours.js';
import { killGroup } from './child/kill-group.js';
import type { Remains } from './messages.js';

export function childScript(name: string): string {
  return fileURLToPath(new URL(`../../dist/typescript/child/${name}.js`, import.meta.url));
}

export function exited(child: ChildProcess): Promise<void> {
  return new Promise((resolve) => child.once('close', () => resolve()));
}

/**
 * A process that kills our children and removes our files if we are killed. A child that is busy in WebAssembly cannot
 * notice that itself.
 */
export class Reaper {
  readonly #pids = new Set<number>();
  #process: ChildProcess | undefined;
  #folder: string | undefined;

  /** A new temporary folder that only this user can read. */
  makeFolder(): string {
    // The system may have cleared away one that stood idle for days.
    if (!this.#folder || !isOurs(this.#folder))
      this.#folder = mkdtempSync(join(tmpdir(), 'tokenward-typescript-'));
    this.#tell();
    return mkdtempSync(join(this.#folder, 'assistant-'));
  }

  watch(child: ChildProcess): void {
    const { pid } = child;
    if (pid === undefined) return;
    this.#process ??= this.#start();
    this.#pids.add(pid);
    this.#tell();
    child.once('exit', () => {
      killGroup(pid);
      this.#pids.delete(pid);
      this.#tell();
    });
  }

  async close(): Promise<void> {
    if (this.#folder) await rm(this.#folder, { recursive: true, force: true });
    if (!this.#process) return;
    this.#process.kill('SIGKILL');
    await exited(this.#process);
  }

  #tell(): void {
    const remains: Remains = { pids: [...this.#pids], folder: this.#folder };
    this.#process?.stdin?.write(`${JSON.stringify(remains)}\n`);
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
