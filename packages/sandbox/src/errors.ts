import { LIMITS, type OperationError, type OperationErrorCode } from '@tokenward/contracts';

/** A language cannot run here. The message gives the reason and the way to mend it. */
export class RuntimeUnavailableError extends Error {
  override name = 'RuntimeUnavailableError';
}

/** Ends one guest's work. */
export class GuestError extends Error {
  constructor(
    readonly code: OperationErrorCode,
    message: string,
  ) {
    super(message);
  }
}

export function violation(what: string): GuestError {
  return new GuestError('protocol_violation', `The Action ${what}.`);
}

export function outOfMemory(): GuestError {
  return new GuestError(
    'out_of_memory',
    `The Action needed more than ${LIMITS.memoryBytes / 2 ** 20} MiB of memory.`,
  );
}

export function toOperationError(error: unknown): OperationError {
  if (error instanceof GuestError) return { code: error.code, message: error.message };
  if (error instanceof RuntimeUnavailableError)
    return { code: 'runtime_unavailable', message: error.message };
  // Its message was not written for a Brain to read.
  return { code: 'attempt_lost', message: 'The attempt was ended by an error outside the Action.' };
}
