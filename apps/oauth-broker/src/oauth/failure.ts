import { OAUTH_ERRORS } from '@tokenward/catalog';
import {
  AuthorizationResponseError,
  OperationProcessingError,
  ResponseBodyError,
  UnsupportedOperationError,
  WWWAuthenticateChallengeError,
} from 'oauth4webapi';

/** Only standard codes pass. Any other text from a provider could quote a credential. */
export type FailureReason =
  (typeof OAUTH_ERRORS)[number] | 'refused' | 'bad_reply' | 'unreachable' | `http_${number}`;

export interface Failure {
  ok: false;
  reason: FailureReason;
}

export type Outcome<T> = { ok: true; value: T } | Failure;

/** Runs one step of OAuth. Its error stops here, because oauth4webapi attaches the provider's reply, tokens and all. */
export async function outcomeOf<T>(step: () => Promise<T>): Promise<Outcome<T>> {
  try {
    return { ok: true, value: await step() };
  } catch (error) {
    return { ok: false, reason: reasonOf(error) };
  }
}

/** Whether the provider said that the person's grant has ended, as opposed to any fault that may pass or be mended. */
export function isGrantGone({ reason }: Failure): boolean {
  return reason === 'invalid_grant';
}

function reasonOf(error: unknown): FailureReason {
  if (error instanceof ResponseBodyError || error instanceof AuthorizationResponseError) {
    return OAUTH_ERRORS.find((code) => code === error.error) ?? 'refused';
  }
  if (error instanceof WWWAuthenticateChallengeError) {
    return error.status === 401 ? 'invalid_client' : `http_${error.status}`;
  }
  if (error instanceof OperationProcessingError || error instanceof UnsupportedOperationError) {
    return error.cause instanceof Response && !error.cause.ok ? `http_${error.cause.status}` : 'bad_reply';
  }
  return 'unreachable';
}
