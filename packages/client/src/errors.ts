import type { Operation, OperationStatus, Problem, WriteCounts } from './shapes.js';

export class TokenwardError extends Error {
  override name = 'TokenwardError';
}

/** The request was turned down. From `call` or `start`, it means that the call began nothing. */
export class RefusedError extends TokenwardError {
  override name = 'RefusedError';
  readonly status: number;
  /** The API's, such as `invalid_input`, `integration_not_connected` or `paused`. */
  readonly code: string;
  /** Where a person connects the account that is missing. */
  readonly url: string | undefined;
  readonly pointer: string | undefined;

  constructor(
    { status, code, detail, url, pointer }: Problem,
    /** In seconds. */
    readonly retryAfter?: number,
  ) {
    super(url ? `${detail} ${url}` : detail);
    this.status = status;
    this.code = code;
    this.url = url;
    this.pointer = pointer;
  }
}

/** Tokenward did not answer, or answered that it is down. */
export class UnavailableError extends TokenwardError {
  override name = 'UnavailableError';

  constructor(
    message: string,
    /** In seconds. */
    readonly retryAfter?: number,
  ) {
    super(message);
  }
}

/** The client stopped before it knew the end, for the reason in `cause`. The operation may still run. */
export class InterruptedError extends TokenwardError {
  override name = 'InterruptedError';
  /** For `wait` and `cancel`, if a reply had come. */
  readonly operationId: string | undefined;
  /** The same call with this key gives the same operation. */
  readonly idempotencyKey: string | undefined;

  constructor(cause: unknown, known: { operationId?: string; idempotencyKey?: string }) {
    const advice = known.operationId
      ? `The operation ${known.operationId} may still run. Wait for it again, or cancel it.`
      : "The call may have begun. Repeat it only with this error's idempotencyKey.";
    super(`${advice} Cause: ${(cause as Partial<Error> | undefined)?.message ?? 'see `cause`.'}`, { cause });
    this.operationId = known.operationId;
    this.idempotencyKey = known.idempotencyKey;
  }
}

/** The operation ended with no result to give. Each ending has a subclass. */
export class OperationError extends TokenwardError {
  override name = 'OperationError';
  readonly operationId: string;
  readonly status: OperationStatus;
  readonly code: string | undefined;
  readonly writeCounts: WriteCounts;
  readonly #operation: Operation;

  constructor(operation: Operation) {
    const { id, assistant, action, status, error, write_counts } = operation;
    super(`${assistant}/${action}: ${status} (operation ${id}). ${error?.message ?? 'It has no result.'}`);
    this.operationId = id;
    this.status = status;
    this.code = error?.code;
    this.writeCounts = write_counts;
    this.#operation = operation;
  }

  /** A getter, so that logging the error does not log the input and the writes. */
  get operation(): Operation {
    return this.#operation;
  }
}

/** A person or a rule said no. Nothing was written. */
export class DeniedError extends OperationError {
  override name = 'DeniedError';
}

/** Nobody answered in time. Nothing was written. */
export class ExpiredError extends OperationError {
  override name = 'ExpiredError';
}

/** Nothing was written. */
export class CancelledError extends OperationError {
  override name = 'CancelledError';
}

/** Nothing was written. */
export class FailedError extends OperationError {
  override name = 'FailedError';
}

/** Some writes were sent, and a new call could repeat them. */
export class PartialError extends OperationError {
  override name = 'PartialError';
}

/** A write may have happened. Do not repeat it before a person or a verifier has settled the operation. */
export class UncertainError extends OperationError {
  override name = 'UncertainError';
}

/** It succeeded, by the word of a person who settled it and gave no result. Do not repeat it. */
export class NoResultError extends OperationError {
  override name = 'NoResultError';
}

/** The delivery is not one that Tokenward signed with this secret in the last five minutes. */
export class WebhookError extends TokenwardError {
  override name = 'WebhookError';
}
