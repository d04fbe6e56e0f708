import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { MOST_PARKED_BYTES } from '../runtime.js';

const STOP_TRIES = 6;
/** Where `/proc/PID/stat` has them, counted from the state. See proc_pid_stat(5). */
const FIELD = { state: 0, minorFaults: 7, majorFaults: 9, threads: 17 };

/**
 * Parks a child by stopping it, as one that says it waits may well go on computing and allocating. It stays a process,
 * but shares with its parent every page that it has not touched.
 */
export class Pause {
  #isStopped = false;

  constructor(
    private readonly pid: number,
    private readonly pageBytes: number,
    /** Once it is reaped, its id may pass to another process. */
    private readonly isOurs: () => boolean,
  ) {}

  async park(): Promise<boolean> {
    if (process.platform !== 'linux' || !this.#signal('SIGSTOP')) return false;
    this.#isStopped = true;
    for (let tries = 0; tries < STOP_TRIES; tries++) {
      await setTimeout(2 ** tries);
      const stat = this.#stat();
      // Each page of its own took a fault. Another thread could still be in a call that takes more.
      if (stat?.threads !== 1 || stat.faults * this.pageBytes > MOST_PARKED_BYTES) break;
      if (stat.isStopped) return this.#isStopped;
    }
    this.resume();
    return false;
  }

  resume(): void {
    if (this.#isStopped) this.#signal('SIGCONT');
    this.#isStopped = false;
  }

  #signal(signal: NodeJS.Signals): boolean {
    try {
      return this.isOurs() && process.kill(this.pid, signal);
    } catch {
      return false;
    }
  }

  #stat() {
    try {
      const text = readFileSync(`/proc/${this.pid}/stat`, 'latin1');
      const fields = text.slice(text.lastIndexOf(')') + 2).split(' ');
      return {
        isStopped: fields[FIELD.state] === 'T',
        faults: Number(fields[FIELD.minorFaults]) + Number(fields[FIELD.majorFaults]),
        threads: Number(fields[FIELD.threads]),
      };
    } catch {
      return undefined;
    }
  }
}
