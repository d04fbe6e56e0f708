import { LIMITS } from '@tokenward/contracts';

const MESSAGES = {
  bad_request: 'The request is not a well-formed https call to port 443',
  address_not_public: 'The host does not resolve to a public address',
  unreachable: 'The connection could not be made, or it broke',
  timed_out: 'The call did not finish in time',
  reply_too_large: `The reply is larger than ${LIMITS.responseBodyBytes} bytes`,
  bad_reply: 'The reply could not be decoded',
} as const;

export type EgressErrorCode = keyof typeof MESSAGES;

/** It has no `cause`, because the errors of HTTP libraries can quote a URL, a header or a reply. */
export class EgressError extends Error {
  override readonly name = 'EgressError';

  constructor(
    readonly code: EgressErrorCode,
    /** False only when it is certain that no byte of the request left. */
    readonly sent: boolean,
    /** Such as `ECONNREFUSED` or `CERT_HAS_EXPIRED`. */
    systemCode?: string,
  ) {
    super(`${MESSAGES[code]}${systemCode ? ` (${systemCode})` : ''}.`);
  }
}

export function systemCodeOf(error: unknown): string | undefined {
  const code: unknown = Reflect.get(Object(error), 'code');
  return typeof code === 'string' ? code : undefined;
}
