import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { type OAuthEntry, remoteProvider } from '@tokenward/catalog';
import { Secret } from '@tokenward/contracts';
import { Database } from '@tokenward/database';
import { GuardedClient } from '@tokenward/egress';
import {
  discover,
  McpError,
  register,
  type Registration,
  revocationEndpointOf,
  sendWith,
} from '@tokenward/mcp-client';
import { Problem } from '@tokenward/service';
import { type Place, Vault } from '@tokenward/signing';
import type { Client, Registered } from '../oauth/client.js';
import { serverProblem } from '../probes/refusals.js';
import { fromNow } from '../times.js';

/** For discovery and registration together. Less than the Controller waits for the broker. */
const REGISTERING_MS = 30_000;
/** Outlasts a consent, and tokens that may still be on their way. */
const UNUSED_MS = 3_600_000;

/** It is sealed whole, so that nobody who can only write to the database can send its tokens elsewhere. */
interface Stored extends Registration, Omit<Registered, 'row' | 'isPublic'> {
  url: string;
  authorization_url: string;
  token_url: string;
  revocation_url?: string;
}

/**
 * The OAuth clients that the broker registers for remote MCP servers. Each serves one consent and its connection, with
 * the endpoints that were found then. So nothing that a server says later, or to another workspace, can redirect it.
 */
@Injectable()
export class RegisteredClients {
  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
    private readonly http: GuardedClient,
  ) {}

  async register(url: string, redirectUri: string): Promise<Client> {
    const stored = await this.#register(url, redirectUri).catch((error: unknown) => {
      throw error instanceof McpError ? serverProblem(error) : error;
    });
    const id = randomUUID();
    const sealed_client = this.vault.seal(registeredPlace({ id }), new Secret(JSON.stringify(stored)));
    await this.db.registeredClient.create({ data: { id, sealed_client, created_at: new Date() } });
    return clientOf(id, stored);
  }

  async get(id: string): Promise<Client> {
    const row = await this.db.registeredClient.findUnique({ where: { id } });
    if (!row) throw new Problem('client_not_configured', "The server's OAuth client is gone. Connect again.");
    return clientOf(id, JSON.parse(this.vault.open(registeredPlace(row), row.sealed_client).reveal()));
  }

  async forgetUnused(): Promise<void> {
    await this.db.$executeRaw`
      DELETE FROM registered_clients WHERE created_at < ${fromNow(-UNUSED_MS)} AND id NOT IN (
        SELECT client_id FROM connections WHERE client_id IS NOT NULL
        UNION SELECT client_id FROM revocations WHERE client_id IS NOT NULL)`;
  }

  async #register(url: string, redirectUri: string): Promise<Stored> {
    const send = sendWith(this.http, REGISTERING_MS);
    const found = await discover(url, send);
    const { metadata, resource, scope } = found;
    return {
      ...(await register(found, redirectUri, send)),
      ...{ url, resource, scope, issuer: metadata.issuer },
      namesIssuer: metadata.authorization_response_iss_parameter_supported === true,
      authorization_url: metadata.authorization_endpoint,
      token_url: metadata.token_endpoint,
      revocation_url: revocationEndpointOf(metadata),
    };
  }
}

function clientOf(row: string, stored: Stored): Client {
  const { issuer, namesIssuer, resource, scope, revocation_url, token_endpoint_auth_method: method } = stored;
  const { origin, pathname, searchParams } = new URL(stored.authorization_url);
  // OAuth form-encodes the id and secret for Basic, but many servers do not decode them. Plain ones are sent as they are.
  const basic = /^[\w.~-]+$/.test(stored.client_id + (stored.client_secret ?? '')) ? 'raw_basic' : 'basic';
  const oauth: OAuthEntry = {
    authorization_url: origin + pathname,
    authorization_parameters: {
      ...Object.fromEntries(searchParams),
      // OpenID providers give a refresh token only after asking.
      ...(scope?.split(' ').includes('offline_access') && { prompt: 'consent' }),
      resource,
    },
    token_url: stored.token_url,
    client_auth: method === 'client_secret_post' ? 'post' : basic,
    scope_separator: ' ',
    // No operator can mend a client that has expired. Connecting again registers another.
    error_codes: { invalid_client: 'invalid_grant', unauthorized_client: 'invalid_grant' },
    revocation: revocation_url ? { url: revocation_url, style: 'form', tokens: 'each' } : undefined,
  };
  return {
    provider: { ...remoteProvider(stored.url), oauth },
    id: stored.client_id,
    secret: new Secret(stored.client_secret ?? ''),
    registered: { row, issuer, namesIssuer, resource, scope, isPublic: method === 'none' },
  };
}

export const registeredPlace = ({ id }: { id: string }): Place => ['registered_clients', id];
