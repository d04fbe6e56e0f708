const MESSAGES = {
  bad_request: 'The request is not a well-formed https call to port 443',
  address_not_public: 'The host does not resolve to a public address',
  unreachable: 'The connection could not be made, or it broke',
  timed_out: 'The call did not finish in time',
  reply_too_large: 'The reply is too large',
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
    /** Such as `ECONNREFUSED`, `CERT_HAS_EXPIRED` or the limit that was passed. */
    detail?: string,
  ) {
    super(`${MESSAGES[code]}${detail ? ` (${detail})` : ''}.`);
  }
}

export const tooLarge = (mostBytes: number): EgressError =>
  new EgressError('reply_too_large', true, `over ${mostBytes / 2 ** 20} MiB`);

export function systemCodeOf(error: unknown): string | undefined {
  const code: unknown = Reflect.get(Object(error), 'code');
  return typeof code === 'string' ? code : undefined;
}
