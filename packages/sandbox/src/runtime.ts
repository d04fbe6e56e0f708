import type {
  AttemptOutcome,
  FetchFrame,
  FetchReply,
  InvocationFrame,
  ProjectFiles,
} from '@tokenward/contracts';
import type { Duplex } from 'node:stream';
import type { GuestError } from './errors.js';

export interface Attempt {
  /** The Action's id. */
  action: string;
  invocation: InvocationFrame;
  /** For the whole attempt, in milliseconds since the epoch. */
  deadline: number;
  /** How long the Action may take outside `onFetch`. The default is `LIMITS.ownTimeMs`. */
  ownTimeMs?: number;
  /** If it rejects, the attempt fails as `attempt_lost`. */
  onFetch(frame: FetchFrame): Promise<FetchReply>;
  /** Gets the first 64 KiB that the Action prints. Without it, prints are dropped. */
  onPrint?(text: string): void;
  /** Gets the creator's own frames of a failure, with paths relative to the project. */
  onTraceback?(text: string): void;
}

/** One Assistant, ready to run any number of attempts at once. */
export interface Program {
  /** Never rejects, and resolves only after a pending `onFetch` has settled. */
  run(attempt: Attempt): Promise<AttemptOutcome>;
  /** Refuses new runs, and cleans up after the last one in flight. */
  dispose(): Promise<void>;
}

export type RuntimeStatus =
  { available: true; confined: boolean; version: string } | { available: false; reason: string };

/** What each language provides. `start` and `load` throw `RuntimeUnavailableError`. */
export interface Runtime {
  start(): Promise<{ confined: boolean; version: string }>;
  load(files: ProjectFiles): Promise<Program>;
  close(): Promise<void>;
}

/** One single-use instance of a runtime. Nothing that it sends is trusted. */
export interface Guest {
  channel: Duplex;
  /** Ends it, and says what had become of it in case it left without a terminal frame. Never rejects. */
  stop(): Promise<GuestError>;
}
