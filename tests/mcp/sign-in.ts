import { createHash, randomBytes } from 'node:crypto';
import { Client } from '../support/client.js';

export const REDIRECT = 'http://127.0.0.1:43117/callback';

type Fields = Record<string, string | undefined>;
const encoded = (fields: Fields) =>
  new URLSearchParams(
    Object.entries(fields).filter((field): field is [string, string] => field[1] !== undefined),
  );

/** Opens an authorization address as a browser would, and gives the request that the consent page shows. */
export async function requestAt(address: string | URL) {
  const reply = await fetch(address, { redirect: 'manual' });
  const request = /^\/consent\/(.+)/.exec(reply.headers.get('location') ?? '')?.[1];
  if (!request) throw new Error(`No consent page: ${reply.headers.get('location')} ${await reply.text()}`);
  return request;
}

/** What a person does on the consent page. It gives the address that their browser is sent to. */
export async function approve(person: Client, address: string | URL, actions?: string[]) {
  const request = await requestAt(address);
  return new URL((await person.ok('POST', 'W/client-requests/approval', { request, actions })).url);
}

/** An OAuth client that takes each step by hand, so that a test can get one wrong. */
export class ManualClient {
  readonly verifier = randomBytes(32).toString('base64url');

  constructor(
    readonly url: string,
    readonly id: string,
    readonly secret?: string,
  ) {}

  static async register(url: string, metadata: object = {}) {
    const usual = { client_name: 'By hand', redirect_uris: [REDIRECT], token_endpoint_auth_method: 'none' };
    const made = await new Client(url).ok('POST', '/oauth/register', { ...usual, ...metadata });
    return new ManualClient(url, made.client_id, made.client_secret);
  }

  address(changes: Fields = {}) {
    const query = encoded({
      client_id: this.id,
      redirect_uri: REDIRECT,
      response_type: 'code',
      state: 'a state',
      code_challenge: createHash('sha256').update(this.verifier).digest('base64url'),
      code_challenge_method: 'S256',
      resource: `${this.url}/mcp`,
      ...changes,
    });
    return `${this.url}/oauth/authorize?${query}`;
  }

  async post(path: string, fields: Fields, headers = {}) {
    const body = encoded({ client_id: this.id, client_secret: this.secret, ...fields });
    const reply = await fetch(this.url + path, { method: 'POST', body, headers });
    return { status: reply.status, ...JSON.parse((await reply.text()) || '{}') };
  }

  exchange(back: URL, changes: Fields = {}, headers = {}) {
    const fields = {
      code: back.searchParams.get('code')!,
      code_verifier: this.verifier,
      redirect_uri: REDIRECT,
    };
    return this.post('/oauth/token', { grant_type: 'authorization_code', ...fields, ...changes }, headers);
  }

  refresh(refresh_token: string, changes: Fields = {}) {
    return this.post('/oauth/token', { grant_type: 'refresh_token', refresh_token, ...changes });
  }

  async signIn(person: Client, actions?: string[]) {
    return this.exchange(await approve(person, this.address(), actions));
  }

  listTools(token: string) {
    return new Client(this.url, token).send('POST', '/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/list' });
  }
}
