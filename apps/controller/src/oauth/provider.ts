import { generateKeyPairSync } from 'node:crypto';
import type { GuardedClient } from '@tokenward/egress';
import { sha256 } from '@tokenward/schemas';
import type { Adapter, Configuration, Provider } from 'oidc-provider';
import { MCP_SCOPE, PAGES } from '../platform/links.js';
import { narrowClient } from './clients.js';
import { AUTH_METHODS, ENDPOINTS, resourceOf } from './metadata.js';
import type { OAuthRecords } from './records.service.js';

type Library = typeof import('oidc-provider');

const [MINUTE, DAY] = [60, 86_400];
const SECONDS = {
  Interaction: 15 * MINUTE,
  AuthorizationCode: MINUTE,
  AccessToken: 15 * MINUTE,
  RefreshToken: 30 * DAY,
  Grant: 365 * DAY,
  Session: MINUTE,
};
const DOCUMENT = { ms: 5_000, bytes: 5 * 1024, cacheDuration: { min: 5 * MINUTE, max: DAY } };

/** oidc-provider as a plain OAuth 2.1 server. Its "account" and its grant are both one agent key, by that key's id. */
export async function createProvider(
  publicUrl: string,
  records: OAuthRecords,
  http: GuardedClient,
): Promise<Provider> {
  const library = await importQuietly();
  const provider = new library.Provider(publicUrl, {
    adapter: (model) => adapterFor(model, records, library),
    routes: ENDPOINTS,
    ttl: SECONDS,
    features: featuresFor(resourceOf(publicUrl), library),
    responseTypes: ['code'],
    pkce: { required: () => true },
    clientAuthMethods: [...AUTH_METHODS],
    extraClientMetadata: {
      properties: ['client_name'],
      validator: (_context, _member, _value, metadata) => narrowClient(metadata),
    },
    // The library wants a key for ID tokens. None is ever issued, so the key is neither kept nor published.
    jwks: { keys: [generateKeyPairSync('ed25519').privateKey.export({ format: 'jwk' })] },
    clientDefaults: { id_token_signed_response_alg: 'EdDSA' },
    interactions: { url: (_context, { uid }) => PAGES.consent(uid) },
    findAccount: async (_context, id) =>
      (await records.isKeyLive(id)) ? { accountId: id, claims: () => ({ sub: id }) } : undefined,
    expiresWithSession: () => false,
    issueRefreshToken: () => true,
    rotateRefreshToken: true,
    revokeGrantPolicy: () => true,
    renderError: (context, out) => void (context.body = out),
    async fetch(url) {
      const headers: [string, string][] = [['accept', 'application/json']];
      const reply = await http.send(
        { method: 'GET', url: new URL(String(url)), headers, body: undefined },
        DOCUMENT.ms,
        DOCUMENT.bytes,
      );
      return new Response(reply.body, reply);
    },
  });
  // What is stored of a client's secret is its hash.
  const { prototype } = provider.Client;
  const { compareClientSecret } = prototype;
  prototype.compareClientSecret = function (given) {
    return compareClientSecret.call(this, sha256(given));
  };
  return provider;
}

function featuresFor(resource: string, { errors }: Library): Configuration['features'] {
  const off = { enabled: false };
  return {
    devInteractions: off,
    dPoP: off,
    pushedAuthorizationRequests: off,
    rpInitiatedLogout: off,
    userinfo: off,
    registration: { enabled: true, issueRegistrationAccessToken: false },
    clientIdMetadataDocument: { enabled: true, ack: 'draft-03', cacheDuration: DOCUMENT.cacheDuration },
    revocation: {
      enabled: true,
      allowedPolicy: (_context, client, token) => token.clientId === client.clientId,
    },
    resourceIndicators: {
      defaultResource: () => resource,
      getResourceServerInfo(_context, named) {
        if (named !== resource) throw new errors.InvalidTarget(`the only resource is ${resource}`);
        return { scope: MCP_SCOPE, audience: resource, accessTokenFormat: 'opaque' };
      },
    },
  };
}

function adapterFor(model: string, records: OAuthRecords, { errors }: Library): Adapter {
  const nothing = async () => undefined;
  return {
    // With no session to remember a consent, the person is asked every time.
    upsert:
      model === 'Session' ? nothing : (id, payload, seconds) => records.save(model, id, payload, seconds),
    find: (id) => records.find(model, id),
    // The library reads and then marks, which two requests could both pass. So single use is decided here.
    async consume(id) {
      if (await records.use(model, id)) return;
      await records.revokeForReuse(model, id);
      throw new errors.InvalidGrant('it was used before');
    },
    destroy: (id) => (model === 'Grant' ? records.signOut(id) : records.delete(model, id)),
    // The grant is always destroyed too, which ends all of its tokens.
    revokeByGrantId: nothing,
    findByUid: nothing,
    findByUserCode: nothing,
  };
}

/** On Node 20 the library prints a warning that has no setting. The parts that are used here are tested there. */
async function importQuietly(): Promise<Library> {
  const { warn } = console;
  console.warn = (...args: unknown[]) =>
    void (String(args[0]).includes('Unsupported runtime') || warn(...args));
  return import('oidc-provider').finally(() => (console.warn = warn));
}
