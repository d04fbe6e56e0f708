import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { delimiter, join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it, jest } from '@jest/globals';
import { chromium } from 'playwright-core';
import { ProxyAgent, request } from 'undici';
import { type ConsentOptions, type StandIn, startStandIn } from '../index.js';

const VERIFIER = 'v'.repeat(43);
const REDIRECT_URI = 'http://localhost:4321/oauth/callback';

let standIn: StandIn;
let dispatcher: ProxyAgent;

beforeEach(async () => {
  standIn = await startStandIn();
  dispatcher = new ProxyAgent({ uri: standIn.proxyUrl, requestTls: { ca: standIn.ca } });
});
afterEach(async () => {
  jest.restoreAllMocks();
  await dispatcher.destroy();
  await standIn.close();
});

function authorizationUrl(overrides: Record<string, string> = {}): string {
  return `https://dash.cloudflare.com/oauth2/auth?${new URLSearchParams({
    client_id: standIn.cloudflare.client.client_id,
    response_type: 'code',
    redirect_uri: REDIRECT_URI,
    scope: 'zone.read dns.read offline_access',
    state: 'the-state',
    code_challenge: createHash('sha256').update(VERIFIER).digest('base64url'),
    code_challenge_method: 'S256',
    ...overrides,
  })}`;
}

async function consent(overrides?: Record<string, string>, options?: ConsentOptions) {
  const callback = await standIn.cloudflare.consent(authorizationUrl(overrides), options);
  return Object.fromEntries(new URL(callback).searchParams);
}

async function post(endpoint: string, form: Record<string, string>, basic: string | null = credentials()) {
  const { statusCode, body } = await request(`https://dash.cloudflare.com/oauth2/${endpoint}`, {
    dispatcher,
    method: 'POST',
    headers: {
      'content-type': 'application/x-www-form-urlencoded',
      authorization: basic === null ? undefined : `Basic ${btoa(basic)}`,
    },
    body: new URLSearchParams(form).toString(),
  });
  return { status: statusCode, ...JSON.parse((await body.text()) || '{}') };
}

const credentials = () => `${standIn.cloudflare.client.client_id}:${standIn.cloudflare.client.client_secret}`;
const codeForm = (code: string) => ({
  grant_type: 'authorization_code',
  code,
  code_verifier: VERIFIER,
  redirect_uri: REDIRECT_URI,
});
const connect = async (options?: ConsentOptions) =>
  post('token', codeForm((await consent({}, options)).code!));
const refresh = (refresh_token: string) => post('token', { grant_type: 'refresh_token', refresh_token });

async function works(token: string): Promise<boolean> {
  const headers = { authorization: `Bearer ${token}` };
  const { statusCode, body } = await request('https://api.cloudflare.com/client/v4/zones', {
    dispatcher,
    headers,
  });
  await body.dump();
  return statusCode === 200;
}

describe('consent', () => {
  it('sends back a code and the state, with no `iss`', async () => {
    expect(await consent()).toEqual({ code: expect.any(String), state: 'the-state' });
  });

  it('gives a refresh token for offline_access alone, and prints nothing', async () => {
    const printed = [jest.spyOn(console, 'warn'), jest.spyOn(console, 'info')];
    const tokens = await connect();
    expect(tokens).toEqual({
      status: 200,
      access_token: expect.any(String),
      refresh_token: expect.any(String),
      expires_in: 3600,
      scope: 'zone.read dns.read offline_access',
      token_type: 'Bearer',
    });
    expect(await works(tokens.access_token)).toBe(true);
    await refresh(tokens.refresh_token);
    await post('revoke', { token: tokens.refresh_token });
    expect(printed.flatMap((spy) => spy.mock.calls)).toEqual([]);
  });

  it('grants only the requested scopes that stay ticked', async () => {
    const tokens = await connect({ scopes: ['dns.read', 'dns.write'] });
    expect(tokens.scope).toBe('dns.read');
    expect(tokens.refresh_token).toBeUndefined();
    expect(await works(tokens.access_token)).toBe(false);
  });

  it.each<[string, Record<string, string>, ConsentOptions, string]>([
    ['a denial', {}, { deny: true }, 'access_denied'],
    ['no ticked box', {}, { scopes: [] }, 'access_denied'],
    ['a scope in colon form', { scope: 'zone.read dns:read' }, {}, 'invalid_scope'],
    ['missing PKCE', { code_challenge: '', code_challenge_method: '' }, {}, 'invalid_request'],
    ['plain PKCE', { code_challenge_method: 'plain' }, {}, 'invalid_request'],
  ])('reports %s to the client', async (_, overrides, options, error) => {
    expect(await consent(overrides, options)).toMatchObject({ error, state: 'the-state' });
  });

  it('redirects only to loopback', async () => {
    expect(await consent({ redirect_uri: 'http://127.0.0.1:9/x' })).toHaveProperty('code');
    await expect(consent({ redirect_uri: 'http://localhost.example.com/' })).rejects.toThrow('redirect_uri');
  });
});

describe('the token endpoint', () => {
  it('takes a code once, with its verifier and Basic authentication', async () => {
    const form = codeForm((await consent()).code!);
    const { client } = standIn.cloudflare;
    expect((await post('token', form, `${client.client_id}:wrong`)).error).toBe('invalid_client');
    expect((await post('token', { ...form, ...client }, null)).error).toMatch(/^invalid_/);
    expect((await post('token', { ...form, code_verifier: 'w'.repeat(43) })).error).toBe('invalid_grant');
    expect((await post('token', form)).status).toBe(200);
    expect((await post('token', form)).error).toBe('invalid_grant');
  });

  it('rotates refresh tokens, and ends the grant when one is used twice', async () => {
    const [first, unrelated] = [await connect(), await connect()];
    const second = await refresh(first.refresh_token);
    expect(await works(second.access_token)).toBe(true);

    expect(await refresh(first.refresh_token)).toMatchObject({ status: 400, error: 'invalid_grant' });
    expect(await works(second.access_token)).toBe(false);
    expect((await refresh(second.refresh_token)).error).toBe('invalid_grant');
    expect(await works(unrelated.access_token)).toBe(true);

    const issued = [first, unrelated, second].flatMap((tokens) => [
      tokens.access_token,
      tokens.refresh_token,
    ]);
    expect(standIn.cloudflare.secrets().sort()).toEqual(
      [standIn.cloudflare.client.client_secret, ...issued].sort(),
    );
    expect(standIn.cloudflare.refreshes).toBe(3);
  });

  it('honours one of many simultaneous refreshes', async () => {
    const { refresh_token } = await connect();
    const replies = await Promise.all(Array.from({ length: 10 }, () => refresh(refresh_token)));
    expect(replies.filter(({ status }) => status === 200)).toHaveLength(1);
  });

  it('revokes the whole grant with its refresh token', async () => {
    const tokens = await connect();
    expect(await post('revoke', { token: tokens.refresh_token })).toEqual({ status: 200 });
    expect(await works(tokens.access_token)).toBe(false);
    expect((await refresh(tokens.refresh_token)).error).toBe('invalid_grant');
    expect(standIn.cloudflare.revocations).toBe(1);
  });

  it('kills access tokens and leaves refresh tokens good', async () => {
    const tokens = await connect();
    standIn.cloudflare.killAccessTokens();
    expect(await works(tokens.access_token)).toBe(false);
    expect(await works((await refresh(tokens.refresh_token)).access_token)).toBe(true);
  });

  it('applies a new lifetime to later tokens only', async () => {
    const long = await connect();
    standIn.cloudflare.accessTokenSeconds = 60;
    const short = await connect();
    expect(short.expires_in).toBe(60);
    jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 61_000);
    expect([await works(long.access_token), await works(short.access_token)]).toEqual([true, false]);
  });

  it('lets an interceptor edit its reply', async () => {
    standIn.intercept({ path: '/oauth2/token' }, async (_, next) => {
      const reply = await next();
      return { ...reply, body: JSON.stringify({ ...JSON.parse(String(reply.body)), expires_in: undefined }) };
    });
    const tokens = await connect();
    expect(tokens.expires_in).toBeUndefined();
    expect(await works(tokens.access_token)).toBe(true);
  });
});

const executablePath =
  process.env.CHROMIUM ??
  process.env.PATH?.split(delimiter)
    .map((folder) => join(folder, 'chromium'))
    .find(existsSync);

(executablePath || process.env.CI ? describe : describe.skip)('in a browser (needs chromium on PATH)', () => {
  it('lets a person untick a scope and allow, and later deny', async () => {
    const app = createServer((_, response) => response.end('back'));
    await once(app.listen(0, '127.0.0.1'), 'listening');
    const redirect_uri = `http://127.0.0.1:${(app.address() as AddressInfo).port}/callback`;
    const browser = await chromium.launch({
      executablePath,
      proxy: { server: standIn.proxyUrl, bypass: '127.0.0.1' },
    });
    try {
      const page = await browser.newPage({ ignoreHTTPSErrors: true });
      const press = async (name: string) => {
        await page.getByRole('button', { name }).click();
        await page.waitForURL(`${redirect_uri}?*`);
        return new URL(page.url()).searchParams;
      };

      await page.goto(authorizationUrl({ redirect_uri }));
      expect(await page.textContent('main')).toContain('a local stand-in, not Cloudflare');
      await page.getByLabel('dns.read').uncheck();
      const code = (await press('Allow')).get('code')!;
      expect((await post('token', { ...codeForm(code), redirect_uri })).scope).toBe(
        'zone.read offline_access',
      );

      await page.goto(authorizationUrl({ redirect_uri }));
      expect((await press('Deny')).get('error')).toBe('access_denied');
    } finally {
      await browser.close();
      app.close();
    }
  });
});
