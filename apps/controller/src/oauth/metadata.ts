import { MCP_SCOPE } from '../platform/links.js';

export const ENDPOINTS = {
  authorization: '/oauth/authorize',
  token: '/oauth/token',
  registration: '/oauth/register',
  revocation: '/oauth/revoke',
} as const;

export const SERVER_METADATA = '/.well-known/oauth-authorization-server';
export const GRANT_TYPES = ['authorization_code', 'refresh_token'];
export const AUTH_METHODS = ['none', 'client_secret_basic', 'client_secret_post'] as const;

/** The only audience that a token is ever issued for. */
export const resourceOf = (publicUrl: string): string => `${publicUrl}/mcp`;

/** Clients name the address that they were given, which may end in a slash or a query, or only its origin. */
export function canonicalResource(named: string, publicUrl: string): string {
  const url = URL.canParse(named) && !named.includes('#') ? new URL(named) : undefined;
  const isOurs = url?.origin === publicUrl && ['/', '/mcp', '/mcp/'].includes(url.pathname);
  return isOurs ? resourceOf(publicUrl) : named;
}

/** RFC 9728. */
export const resourceMetadata = (publicUrl: string) => ({
  resource: resourceOf(publicUrl),
  resource_name: 'Tokenward',
  authorization_servers: [publicUrl],
  scopes_supported: [MCP_SCOPE],
  bearer_methods_supported: ['header'],
});

/** RFC 8414. The library's own document would promise OpenID Connect, which is not served. */
export const serverMetadata = (publicUrl: string) => ({
  issuer: publicUrl,
  ...Object.fromEntries(
    Object.entries(ENDPOINTS).map(([name, path]) => [`${name}_endpoint`, publicUrl + path]),
  ),
  scopes_supported: [MCP_SCOPE],
  response_types_supported: ['code'],
  response_modes_supported: ['query'],
  grant_types_supported: GRANT_TYPES,
  token_endpoint_auth_methods_supported: AUTH_METHODS,
  revocation_endpoint_auth_methods_supported: AUTH_METHODS,
  code_challenge_methods_supported: ['S256'],
  authorization_response_iss_parameter_supported: true,
  client_id_metadata_document_supported: true,
});
