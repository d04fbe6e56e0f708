// What the runtime and its child processes say to each other. The children are ours; only what they relay is hostile.

/** Globals that cost time to set up, so that an attempt gets only those that its code names. */
export type Feature = 'url' | 'encoding' | 'crypto' | 'structured-clone';

export interface CompiledModule {
  /** Evaluates to a `ModuleDefinition`. */
  bytecode: Uint8Array;
  /** The paths of the project's modules that it imports. */
  imports: string[];
  features: Feature[];
  source: string;
  /** Of its source map. */
  mappings: string;
}

/** A project's `.ts` files, and the paths of those that are Actions. */
export interface CompileJob {
  sources: Map<string, Uint8Array>;
  entries: string[];
}

export interface CompileReport {
  modules: Map<string, CompiledModule>;
}

export interface AttemptJob {
  entry: string;
  modules: Uint8Array[];
  features: Feature[];
  ownTimeMs: number;
  /** How many characters of prints to pass on. */
  printRoom: number;
  traceback: boolean;
}

/** A line of the channel. The first one, the invocation, brings the job. With no line, the attempt is abandoned. */
export interface ToRunner {
  line?: string;
  job?: AttemptJob;
}

export type Death = 'out_of_memory' | 'timed_out' | 'crashed';

/** The last message of an attempt. The guest has stopped by then, so the process is free for the next. */
export type Ending = ({ line: string; stack?: string } | { death: Death }) & {
  /** False once the process has grown, and is better replaced. */
  reusable: boolean;
};

/** After a line that `waits`, the guest does not run until it gets one. */
export type FromRunner = { line: string; waits?: true } | { print: string } | { ending: Ending };

/** The first message of every child. */
export interface Greeting {
  version: string;
}
