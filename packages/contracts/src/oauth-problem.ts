export const OAUTH_PROBLEMS = ['provider_unavailable', 'client_refused', 'provider_error'] as const;
export type OAuthProblem = (typeof OAUTH_PROBLEMS)[number];

/** Why a connection has ended, if the provider refused a refresh token whose last use brought no reply that was stored. */
export const REFRESH_INTERRUPTED = 'refresh_interrupted';

/** Whose fault it is, by the reason that the broker gives for a failed request to an OAuth endpoint. */
export function oauthProblem(reason: string): OAuthProblem {
  if (/^(unreachable|http_(408|429|5..)|server_error|temporarily_unavailable)$/.test(reason))
    return 'provider_unavailable';
  return /^(invalid_(client|request|scope)|unauthorized_client|unsupported_(grant|response)_type)$/.test(
    reason,
  )
    ? 'client_refused'
    : 'provider_error';
}
