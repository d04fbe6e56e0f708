/** One thing wrong with an Assistant. The message says how to mend it. */
export interface Diagnostic {
  /** From the project's root. */
  file: string;
  /** From 1. */
  line: number;
  /** Stable, in snake case. */
  code: string;
  message: string;
}

/** A value, or every reason why there is none. */
export type Checked<T> = { ok: true; value: T } | { ok: false; diagnostics: Diagnostic[] };
