import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** The test's side of clock.js. */
export class ClockFile {
  constructor(readonly path: string) {}

  now = () => Date.now() + Number(readFileSync(this.path, 'utf8'));

  set(now: number) {
    writeFileSync(`${this.path}.next`, String(now - Date.now()));
    renameSync(`${this.path}.next`, this.path);
  }

  /** Gives the apps time to read it. */
  async advance(seconds: number) {
    this.set(this.now() + seconds * 1000);
    await sleep(100);
  }
}
