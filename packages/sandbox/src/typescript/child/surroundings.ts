import type { StartFrame } from '@tokenward/contracts';
import { createHash, randomBytes } from 'node:crypto';

const WASI_SUCCESS = 0;

/** The time and the randomness that an instance sees. They are the real ones unless the run is repeatable. */
export class Surroundings {
  /** Whether the guest has asked for either since `begin`. */
  wereSeen = false;
  #now: number | undefined;
  #seed: string | undefined;
  #draws = 0;

  begin(repeatable?: StartFrame['repeatable']): void {
    [this.#now, this.#seed, this.#draws, this.wereSeen] = [repeatable?.now, repeatable?.seed, 0, false];
  }

  get state() {
    return { now: this.#now, seed: this.#seed, draws: this.#draws };
  }

  set state({ now, seed, draws }) {
    [this.#now, this.#seed, this.#draws] = [now, seed, draws];
  }

  setClock(now: number): void {
    this.#now = Number.isSafeInteger(now) ? now : undefined;
  }

  random(bytes: number): Buffer {
    this.wereSeen = true;
    if (this.#seed === undefined) return randomBytes(bytes);
    return createHash('shake256', { outputLength: bytes }).update(`${this.#seed} ${this.#draws++}`).digest();
  }

  /** The system calls for the time and for random bytes. */
  wasi(memory: WebAssembly.Memory) {
    return {
      clock_time_get: (_clock: number, _precision: bigint, at: number): number => {
        this.wereSeen = true;
        new DataView(memory.buffer).setBigUint64(at, BigInt(this.#now ?? Date.now()) * 1_000_000n, true);
        return WASI_SUCCESS;
      },
      random_get: (at: number, length: number): number => {
        new Uint8Array(memory.buffer, at, length).set(this.random(length));
        return WASI_SUCCESS;
      },
    };
  }
}
