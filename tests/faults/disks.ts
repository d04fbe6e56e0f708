// A full disk is a real one: a tmpfs in the run's own mount namespace, so the machine's disks never fill.
import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, mkdirSync, rmSync, statfsSync } from 'node:fs';
import { join } from 'node:path';

/** It takes memory only for what is stored. */
const ROOMY_BYTES = 4 * 2 ** 30;
/** A tmpfs cannot shrink below its use, which grows meanwhile. */
const SLACK_BYTES = 32 * 2 ** 20;

/** What to put before a command so that it can mount, unseen by other processes; or why that cannot be done here. */
export function privateMounts(folder: string): { command: string[]; refusal?: string } {
  const asUser = process.getuid?.() === 0 ? [] : ['--map-current-user', '--keep-caps'];
  const args = [...asUser, '--mount', '--propagation', 'private'];
  const tried = spawnSync('unshare', [...args, 'mount', '-t', 'tmpfs', 'tmpfs', folder], {
    encoding: 'utf8',
  });
  if (tried.status === 0) return { command: ['unshare', ...args] };
  return { command: [], refusal: `no private tmpfs: ${tried.error?.message ?? tried.stderr.trim()}` };
}

export class Disk {
  readonly path: string;

  /** With a `whyNot` it is an ordinary folder, which cannot be filled. */
  constructor(
    parent: string,
    name: string,
    readonly whyNot?: string,
  ) {
    mkdirSync((this.path = join(parent, name)));
    if (!whyNot)
      execFileSync('mount', ['-t', 'tmpfs', '-o', `size=${ROOMY_BYTES},mode=700`, 'tmpfs', this.path]);
  }

  /** Shrinks it to little more than it holds, and takes the rest. */
  fill() {
    const { blocks, bfree, bsize } = statfsSync(this.path);
    this.resize((blocks - bfree) * bsize + SLACK_BYTES);
    this.topUp();
  }

  /** Takes what has been freed since. */
  topUp() {
    try {
      appendFileSync(this.ballast, Buffer.alloc(statfsSync(this.path).bavail * statfsSync(this.path).bsize));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
    }
  }

  free() {
    rmSync(this.ballast);
    this.resize(ROOMY_BYTES);
  }

  private get ballast() {
    if (this.whyNot) throw new Error(`${this.path} is on the machine's own disk.`);
    return join(this.path, 'ballast');
  }

  private resize(bytes: number) {
    execFileSync('mount', ['-o', `remount,size=${bytes}`, this.path]);
  }
}
