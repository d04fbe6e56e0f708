// What the runtime and its child processes say to each other. The children are ours; only what they relay is hostile.
import type { Diagnostic, Format, ProjectFiles, StartFrame } from '@tokenward/contracts';

/** The files that a compiler writes into its folder. The first is bytecode, and goes by the same name in a stack. */
export const BUNDLE = 'bundle';
export const SOURCE_MAP = 'map.json';

/** Stands for an Action that imports all the others, and whose result lists those that threw. */
export const EVERY_ACTION = '*';

export interface ImportFailure {
  action: string;
  message: string;
  stack: string;
}

export interface SourceMap {
  mappings: string;
  /** Only the creator's own files have a text, which is empty where there was no room for it. */
  sources: (readonly [file: string, text?: string])[];
}

export interface CompileJob {
  files: ProjectFiles;
  /** Paths by id. */
  actions: ReadonlyMap<string, string>;
  folder: string;
}

export interface CompileReport {
  /** Of bytecode. */
  bytes: number;
  /** With the source map. */
  diskBytes: number;
  diagnostics: Diagnostic[];
}

export interface AttemptJob extends Pick<StartFrame, 'repeatable'> {
  action: string;
  format: Format;
  /** The bytecode's path. */
  bundle: string;
  /** Where the memory is kept as it stands after the Action's import, before any attempt's input has entered it. */
  snapshot?: string;
  ownTimeMs: number;
  /** How many characters of prints to pass on. */
  printRoom: number;
}

/** A line of the channel. The first that a process gets of an attempt brings the job, and its state if it has begun. */
export interface Delivered {
  line: string;
  job?: AttemptJob;
  parked?: Uint8Array;
  /** Whether to park unasked at the next wait, as others want the process. */
  parks: boolean;
}

export type ToRunner = Delivered | { request: 'park' | 'abandon' };

export type Death = 'out_of_memory' | 'timed_out' | 'crashed' | 'lost';

/** The last message of an attempt. The guest has stopped by then, so the process is free for the next. */
export type Ending = ({ line: string; stack?: string } | { death: Death }) & {
  /** False once the process has grown, and is better replaced. */
  reusable: boolean;
};

/** A runner sends these in lists. */
export type FromRunner =
  /** After a line that `waits`, the guest does not run until it gets one. */
  | { line: string; waits?: true }
  | { print: string }
  | { savedBytes: number }
  /** With its state, the attempt has left the process. Without, it is too large, and stays. */
  | { parked: Uint8Array | undefined; reusable: boolean }
  | { ending: Ending };

/** The first message of every child. */
export interface Greeting {
  version: string;
}

/** What the reaper clears away. */
export interface Remains {
  pids: number[];
  folder?: string;
}
