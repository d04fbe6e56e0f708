import { createHash, randomBytes } from 'node:crypto';

const WASI_SUCCESS = 0;

/** The time and the randomness that an instance sees. They are the real ones until the guest asks for a repeatable run. */
export class Surroundings {
  #now: number | undefined;
  #seed: string | undefined;
  #draws = 0;

  setClock(now: number): void {
    this.#now = Number.isSafeInteger(now) ? now : undefined;
  }

  setSeed(seed: string): void {
    this.#seed = seed;
  }

  reset(): void {
    [this.#now, this.#seed, this.#draws] = [undefined, undefined, 0];
  }

  random(bytes: number): Buffer {
    if (this.#seed === undefined) return randomBytes(bytes);
    return createHash('shake256', { outputLength: bytes }).update(`${this.#seed} ${this.#draws++}`).digest();
  }

  /** The system calls behind `Date` and `crypto`. */
  wasi(memory: WebAssembly.Memory) {
    return {
      clock_time_get: (_clock: number, _precision: bigint, at: number): number => {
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
