import { MOST_DECLARED } from '@tokenward/contracts';
import { createInterface } from 'node:readline';
import type { Child, Forker } from './forker.js';
import { assign, cpuSecondsFor } from './jobs.js';

const MOST_PARENTS = 4;
const IDLE_MS = 30_000;
/** How long a package goes without, after its parent has ended with no child. */
const DECLINED_MS = 10 * 60_000;

type ForkerFor = (write: (text: string) => void) => Forker;

/** A process that has imported one package's libraries, as reached through its keeper. See `python/keeper.py`. */
class WarmParent {
  /** Attempts that have a child, or wait for one. */
  users = 0;
  /** The keeper said that the parent has gone, before it had any child. */
  declined = false;
  #hasForked = false;
  idleTimer: NodeJS.Timeout | undefined;
  readonly #keeper: Promise<{ child: Child; forker: Forker; ended: Promise<unknown> }>;
  #spare: { cpuSeconds: number; child: Promise<Child> } | undefined;

  constructor(root: string, keeper: Promise<Child>, forkerFor: ForkerFor) {
    this.#keeper = keeper.then(async (child) => {
      const { channel } = child;
      const forker = forkerFor((text) => channel.write(text));
      const closed = new Promise((resolve) => channel.once('close', resolve));
      const ended = closed.then(() => (forker.bury(), child.stop()));
      assign(child, { job: 'keep', root }, MOST_DECLARED.cpu_seconds * 1000);
      // Until it is ready, the keeper could take a command for a part of its job.
      await new Promise((ready) => {
        void closed.then(ready);
        createInterface(channel)
          .on('line', (line) => (line === 'ready' ? ready(undefined) : forker.reaped(line)))
          .on('error', () => undefined);
      });
      return { child, forker, ended };
    });
  }

  async take(cpuSeconds: number): Promise<Child> {
    const { forker } = await this.#keeper;
    if (this.#spare?.cpuSeconds !== cpuSeconds) this.#dropSpare();
    const taken = this.#spare?.child ?? forker.fork(cpuSeconds);
    this.#spare = { cpuSeconds, child: forker.fork(cpuSeconds) };
    const child = await taken.catch((error: unknown) => {
      this.declined = forker.alive && !this.#hasForked;
      throw error;
    });
    this.#hasForked = true;
    if (!child.channel.destroyed) return child;
    throw await child.stop();
  }

  async end(): Promise<void> {
    clearTimeout(this.idleTimer);
    const keeper = await this.#keeper.catch(() => undefined);
    this.#dropSpare();
    keeper?.child.channel.end();
    await keeper?.ended;
  }

  #dropSpare(): void {
    this.#spare?.child
      .then(async (child) => {
        child.channel.destroy();
        (await child.prints()).destroy();
        await child.stop();
      })
      .catch(() => undefined);
    this.#spare = undefined;
  }
}

/** Keeps a few packages warm, each for as long as it is in use. */
export class WarmParents {
  /** By the package's folder. The one used longest ago is first. */
  readonly #parents = new Map<string, WarmParent>();
  readonly #declinedUntil = new Map<string, number>();

  constructor(
    private readonly forkerFor: ForkerFor,
    private readonly takeChild: () => Promise<Child>,
  ) {}

  /** Nothing, if this attempt has to do its own importing. */
  async take(root: string, ownTimeMs: number): Promise<Child | undefined> {
    const parent = this.#parentOf(root);
    if (!parent) return undefined;
    parent.users++;
    clearTimeout(parent.idleTimer);
    try {
      const child = await parent.take(cpuSecondsFor(ownTimeMs));
      let stopped: ReturnType<Child['stop']> | undefined;
      const stop = () => (stopped ??= child.stop().finally(() => this.#release(root, parent)));
      // A hostile parent could rewrite its memory after each fork, and leave each child a copy that no count shows.
      return { ...child, stop, park: async () => false };
    } catch {
      if (this.#parents.get(root) === parent) {
        this.#parents.delete(root);
        if (parent.declined) this.#declinedUntil.set(root, Date.now() + DECLINED_MS);
      }
      this.#release(root, parent);
      return undefined;
    }
  }

  async forget(root: string): Promise<void> {
    const parent = this.#parents.get(root);
    this.#parents.delete(root);
    this.#declinedUntil.delete(root);
    await parent?.end();
  }

  #parentOf(root: string): WarmParent | undefined {
    if (Date.now() < (this.#declinedUntil.get(root) ?? 0)) return undefined;
    let parent = this.#parents.get(root);
    if (!parent && this.#parents.size >= MOST_PARENTS) {
      const [idlest] = [...this.#parents].find(([, { users }]) => users === 0) ?? [];
      if (idlest === undefined) return undefined;
      void this.forget(idlest);
    }
    parent ??= new WarmParent(root, this.takeChild(), this.forkerFor);
    this.#parents.delete(root);
    this.#parents.set(root, parent);
    return parent;
  }

  #release(root: string, parent: WarmParent): void {
    if (--parent.users > 0) return;
    if (this.#parents.get(root) !== parent) void parent.end();
    else parent.idleTimer = setTimeout(() => void this.forget(root), IDLE_MS).unref();
  }
}
