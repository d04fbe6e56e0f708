import {
  Client as ModernClient,
  StreamableHTTPClientTransport as ModernHttp,
} from '@modelcontextprotocol/client';
import { Client as LegacyClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as LegacyHttp } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect } from '@jest/globals';
import type { Client } from '../support/client.js';
import { approve, REDIRECT } from './sign-in.js';

const info = { name: 'test', version: '1' };

/** What an application gives either SDK: somewhere to keep things, and a way to open a browser. */
function newStore(client_name: string) {
  const kept = new Map<string, unknown>();
  const read = (name: string) => () => kept.get(name) as never;
  const write = (name: string) => (value: unknown) => void kept.set(name, value);
  const opened: URL[] = [];
  return {
    opened,
    redirectUrl: REDIRECT,
    clientMetadata: { client_name, redirect_uris: [REDIRECT], token_endpoint_auth_method: 'none' },
    redirectToAuthorization: (address: URL) => void opened.push(address),
    clientInformation: read('client'),
    saveClientInformation: write('client'),
    tokens: read('tokens'),
    saveTokens: write('tokens'),
    codeVerifier: read('verifier'),
    saveCodeVerifier: write('verifier'),
    discoveryState: read('discovery'),
    saveDiscoveryState: write('discovery'),
  };
}

function legacy(url: URL, authProvider: ReturnType<typeof newStore>) {
  const [mcp, transport] = [new LegacyClient(info), new LegacyHttp(url, { authProvider })];
  const finish = (back: URL) => transport.finishAuth(back.searchParams.get('code')!);
  return { mcp, connect: () => mcp.connect(transport), finish };
}

function modern(url: URL, authProvider: ReturnType<typeof newStore>) {
  const mcp = new ModernClient(info, { versionNegotiation: { mode: 'auto' } });
  const transport = new ModernHttp(url, { authProvider });
  return {
    mcp,
    connect: () => mcp.connect(transport),
    finish: (back: URL) => transport.finishAuth(back.searchParams),
  };
}

const SDKS = { v1: legacy, v2: modern };
export const VERSIONS = ['v1', 'v2'] as const;

/** An official client that is given only the address, and that the person approves. */
export async function signedIn(version: keyof typeof SDKS, person: Client, path: string, actions?: string[]) {
  const [url, store] = [new URL(path, person.url), newStore(`The ${version} client`)];
  const first = SDKS[version](url, store);
  await expect(first.connect()).rejects.toThrow(/unauthorized/i);
  await first.finish(await approve(person, store.opened.pop()!, actions));
  const { mcp, connect } = SDKS[version](url, store);
  await connect();
  return { mcp, opened: store.opened };
}
