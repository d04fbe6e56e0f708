export const HOP_BY_HOP_HEADERS = new Set([
  'connection',
  'keep-alive',
  'te',
  'trailer',
  'transfer-encoding',
  'upgrade',
]);

const TRANSPORT_HEADERS = new Set([
  ...HOP_BY_HOP_HEADERS,
  'host',
  'content-length',
  // An encoded or partial reply could carry a credential past the echo check.
  'accept-encoding',
  'range',
]);

/**
 * Whether a lowercase name belongs to the connection, so that neither a manifest nor an Action may use it.
 * Installed manifests are read again by this rule, so a name that is added here can break an Assistant.
 */
export function isTransportHeader(name: string): boolean {
  return TRANSPORT_HEADERS.has(name) || name.startsWith('proxy-');
}
