import type { ClientRequest } from './consent.schema.js';
import { GRANT_TYPES } from './metadata.js';

const LONGEST_NAME = 80;
const LONGEST_APP_ADDRESS = 300;

/** Any other member is dropped, so no URL that a client names is ever fetched or shown. */
const KEPT = [
  'client_id',
  'client_id_issued_at',
  'client_secret',
  'client_secret_expires_at',
  'redirect_uris',
  'token_endpoint_auth_method',
  'token_endpoint_auth_methods_supported',
];

/** Reduces, in place, what a client says of itself to what is used. The library then validates that. */
export function narrowClient(metadata: Record<string, unknown>): void {
  const client_name = nameOf(metadata.client_name);
  for (const [member, value] of Object.entries(metadata))
    if (!KEPT.includes(member) || value === null) Reflect.deleteProperty(metadata, member);
  // Few clients state their type. A native one may use https, its own scheme, or http on any port of loopback alone.
  Object.assign(metadata, { client_name, application_type: 'native', grant_types: [...GRANT_TYPES] });
}

/** It becomes a key's name, and so is one short line with nothing invisible in it. */
function nameOf(declared: unknown): string | undefined {
  if (typeof declared !== 'string') return undefined;
  const line = declared.replace(/[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]+/gu, ' ').trim();
  return [...line].slice(0, LONGEST_NAME).join('').trim() || undefined;
}

/** Who receives what is sent to a registered redirect URI. */
export function destinationOf(redirectUri: string): Pick<ClientRequest, 'redirect_host' | 'redirect_kind'> {
  const { protocol, host, hostname, href } = new URL(redirectUri);
  if (protocol === 'https:') return { redirect_host: host, redirect_kind: 'web' };
  if (protocol === 'http:') return { redirect_host: hostname, redirect_kind: 'loopback' };
  // Browsers have schemes of their own, which open the web address that follows. So that is shown too.
  return { redirect_host: href.replace(/[?#].*/, '').slice(0, LONGEST_APP_ADDRESS), redirect_kind: 'app' };
}
