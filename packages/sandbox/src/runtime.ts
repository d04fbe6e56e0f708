import type {
  Delivery,
  Notice,
  ProjectFiles,
  PythonTarget,
  RunOutcome,
  StartFrame,
} from '@tokenward/contracts';
import type { Duplex } from 'node:stream';
import type { GuestError } from './errors.js';

/** The most memory that a parked guest has of its own. */
export const MOST_PARKED_BYTES = 8 * 2 ** 20;

export interface Attempt {
  /** The Action's id. */
  action: string;
  invocation: StartFrame;
  /** For the whole attempt, in milliseconds since the epoch. */
  deadline: number;
  /** How long the Action may take outside `onWait`. */
  ownTimeMs: number;
  /** Either may end the run with a `GuestError`. After any other error it fails as `attempt_lost`. */
  onNotice(frame: Notice): void;
  /**
   * Gives the next reply, or the timer that is `ms` off. The run may end without waiting for it. `park` may be called
   * meanwhile, and must have answered before the delivery is given. An Action with no code has nothing to park.
   */
  onWait(ms: number | undefined, park?: Guest['park']): Promise<Delivery>;
  /** Gets the first 64 KiB that the Action prints. Without it, prints are dropped. */
  onPrint?(text: string): void;
  /** Gets the creator's own frames of a failure, with paths relative to the project. */
  onTraceback?(text: string): void;
}

/** One Assistant, ready to run any number of attempts at once. */
export interface Program {
  /** About how much it keeps in the temporary folder, if that is not the project's own files. */
  readonly diskBytes?: number;
  /** False once the system has cleared its files out of the temporary folder. It must then be loaded again. */
  isIntact(): boolean;
  /** Never rejects. */
  run(attempt: Attempt): Promise<RunOutcome>;
  /** Refuses new runs, and cleans up after the last one in flight. */
  dispose(): Promise<void>;
}

export interface Started {
  confined: boolean;
  version: string;
  /** Python's: which wheels it can load. */
  target?: PythonTarget;
}

export type RuntimeStatus = ({ available: true } & Started) | { available: false; reason: string };

/** What each language provides. `start` and `load` throw `RuntimeUnavailableError`. */
export interface Runtime {
  start(): Promise<Started>;
  load(files: ProjectFiles): Promise<Program>;
  close(): Promise<void>;
}

/** One single-use instance of a runtime. Nothing that it sends is trusted. */
export interface Guest {
  channel: Duplex;
  /** While it waits. After true, it uses no processor and at most {@link MOST_PARKED_BYTES} until it is resumed. */
  park(): Promise<boolean>;
  /** Comes before each reply, whether or not it was parked. Gives how much of the next turn may go on waking it. */
  resume(): Promise<number> | number;
  /** Ends it, and says what had become of it in case it left without a terminal frame. Never rejects. */
  stop(): Promise<GuestError>;
}
