import { createHash } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { ProxyAgent, request } from 'undici';
import { type StandIn, startStandIn } from '../index.js';

type Fields = Record<string, string>;

const VERIFIER = 'v'.repeat(43);
const redirect_uri = 'http://localhost/callback';
const GMAIL = 'https://www.googleapis.com/auth/gmail.readonly';
const ENTRA = 'login.microsoftonline.com/common/oauth2/v2.0';

const PROVIDERS = {
  github: [
    'github.com/login/oauth/authorize',
    'github.com/login/oauth/access_token',
    'api.github.com/user',
    'repo gist offline_access',
  ],
  google: [
    'accounts.google.com/o/oauth2/v2/auth',
    'oauth2.googleapis.com/token',
    'gmail.googleapis.com/gmail/v1/users/me/messages',
    GMAIL,
  ],
  slack: [
    'slack.com/oauth/v2/authorize',
    'slack.com/api/oauth.v2.access',
    'slack.com/api/users.list',
    'users:read,chat:write',
  ],
  microsoft: [
    `${ENTRA}/authorize`,
    `${ENTRA}/token`,
    'graph.microsoft.com/v1.0/me',
    'User.Read offline_access',
  ],
  gitlab: [
    'gitlab.com/oauth/authorize',
    'gitlab.com/oauth/token',
    'gitlab.com/api/v4/user',
    'read_api read_user',
  ],
  example: ['auth.example.com/authorize', 'auth.example.com/token', 'api.example.com/v1/notes', 'notes.read'],
} as const;
type Name = keyof typeof PROVIDERS;

let standIn: StandIn;
let dispatcher: ProxyAgent;

beforeAll(async () => {
  standIn = await startStandIn();
  standIn.slack.expiringTokens = true;
  dispatcher = new ProxyAgent({ uri: standIn.proxyUrl, requestTls: { ca: standIn.ca } });
});
afterAll(async () => {
  await dispatcher.destroy();
  await standIn.close();
});

async function send(method: string, address: string, headers: Fields, body?: string) {
  const sent = { accept: 'application/json', 'user-agent': 'test', ...headers };
  const reply = await request(`https://${address}`, { dispatcher, method, headers: sent, body });
  const text = await reply.body.text();
  return { text, ...(text.startsWith('{') && JSON.parse(text)), http: reply.statusCode };
}

const post = (address: string, form: Fields, headers: Fields = {}) =>
  send(
    'POST',
    address,
    { 'content-type': 'application/x-www-form-urlencoded', ...headers },
    String(new URLSearchParams(form)),
  );
const basic = (name: Name) => ({
  authorization: `Basic ${btoa(Object.values(standIn[name].client).join(':'))}`,
});
const read = (name: Name, token: string) =>
  send('GET', PROVIDERS[name][2], { authorization: `Bearer ${token}` });
const refresh = (name: Name, refresh_token: string) =>
  post(PROVIDERS[name][1], { ...standIn[name].client, grant_type: 'refresh_token', refresh_token });

async function connect(name: Name, changes: { query?: Fields; form?: Fields; headers?: Fields } = {}) {
  const [authorize, token, , scope] = PROVIDERS[name];
  const { client, consent } = standIn[name];
  const query = new URLSearchParams({
    client_id: client.client_id,
    response_type: 'code',
    redirect_uri,
    scope,
    code_challenge: createHash('sha256').update(VERIFIER).digest('base64url'),
    code_challenge_method: 'S256',
    ...(name === 'google' && { access_type: 'offline', prompt: 'consent' }),
    ...changes.query,
  });
  const code = new URL(await consent(`https://${authorize}?${query}`)).searchParams.get('code')!;
  const form = { ...client, grant_type: 'authorization_code', code, redirect_uri, code_verifier: VERIFIER };
  return post(token, { ...form, ...changes.form }, changes.headers);
}

describe('the other providers', () => {
  it.each([
    ['github', 'bearer', 'repo,gist', { http: 401 }],
    ['google', 'Bearer', GMAIL, { http: 401 }],
    ['slack', 'bot', 'users:read,chat:write', { http: 200, ok: false, error: 'token_revoked' }],
    ['microsoft', 'Bearer', 'https://graph.microsoft.com/User.Read', { http: 401 }],
    ['gitlab', 'bearer', 'read_api read_user', { http: 401 }],
    ['example', 'Bearer', 'notes.read', { http: 401 }],
  ] as const)('%s issues a %s token that reads until it is killed', async (name, token_type, scope, dead) => {
    const tokens = await connect(name);
    expect(tokens).toMatchObject({ token_type, scope });
    const { http, error } = await read(name, tokens.access_token);
    expect([http, error]).toEqual([200, undefined]);
    standIn[name].killAccessTokens();
    expect(await read(name, tokens.access_token)).toMatchObject(dead);
    expect(standIn[name].secrets()).toEqual(
      expect.arrayContaining([tokens.access_token, tokens.refresh_token]),
    );
  });

  it.each([
    ['github', true, [], [200, 'bad_refresh_token']],
    ['google', false, ['access_token', 'refresh_token'], [200, undefined]],
    ['slack', true, ['access_token'], [200, 'invalid_refresh_token']],
    ['microsoft', true, ['access_token', 'refresh_token'], [200, undefined]],
    ['gitlab', true, [], [400, 'invalid_grant']],
  ] as const)('%s rotates in its own way', async (name, renews, survivors, reuse) => {
    const old = await connect(name);
    expect('refresh_token' in (await refresh(name, old.refresh_token))).toBe(renews);
    const live = standIn[name].liveTokens();
    expect(['access_token', 'refresh_token'].filter((kind) => live.includes(old[kind]))).toEqual(survivors);
    const { http, error } = await refresh(name, old.refresh_token);
    expect([http, error]).toEqual(reuse);
  });

  it.each<[Name, Fields]>([
    ['github', { scope: 'repo' }],
    ['google', { access_type: 'online' }],
    ['google', { prompt: 'select_account' }],
    ['microsoft', { scope: 'User.Read' }],
  ])('%s gives no refresh token for %j', async (name, query) => {
    expect((await connect(name)).refresh_token).toBeDefined();
    const { access_token, refresh_token } = await connect(name, { query });
    expect([access_token, refresh_token]).toEqual([expect.any(String), undefined]);
  });

  it.each<[Name, Fields]>([
    ['github', { code_challenge_method: 'plain' }],
    ['google', { scope: 'gmail.readonly' }],
    ['slack', { scope: 'users:read chat:write' }],
    ['microsoft', { scope: 'user.read' }],
    ['gitlab', { scope: 'read_api,read_user' }],
  ])('%s refuses an authorization with %j', async (name, query) => {
    await expect(connect(name, { query })).rejects.toThrow('refused the authorization');
  });

  it('refuses a token request that the provider would', async () => {
    const wrong = 'wrong';
    const replies = [
      await connect('github', { form: { code_verifier: wrong } }),
      await post(PROVIDERS.github[1], { grant_type: 'authorization_code' }, basic('github')),
      await connect('slack', { form: { client_secret: wrong } }),
      await connect('google', { form: { redirect_uri: wrong } }),
      await connect('microsoft', { headers: { origin: 'http://localhost' } }),
      await connect('gitlab', { headers: basic('gitlab') }),
    ];
    expect(replies.map(({ http, error }) => `${http} ${error}`)).toEqual([
      '200 bad_verification_code',
      '200 incorrect_client_credentials',
      '200 bad_client_secret',
      '400 invalid_grant',
      '400 invalid_request',
      '400 invalid_request',
    ]);
  });

  it('github replies with a form unless JSON is asked for', async () => {
    const { text } = await connect('github', { headers: { accept: '*/*' } });
    expect(new URLSearchParams(text).get('scope')).toBe('repo,gist');
  });

  const application = () => `api.github.com/applications/${standIn.github.client.client_id}/token`;

  it.each<[Name, boolean, (token: string) => Promise<unknown>]>([
    [
      'github',
      false,
      (access_token) => send('DELETE', application(), basic('github'), JSON.stringify({ access_token })),
    ],
    ['google', false, (token) => post('oauth2.googleapis.com/revoke', { token })],
    ['slack', true, (token) => post('slack.com/api/auth.revoke', {}, { authorization: `Bearer ${token}` })],
    ['gitlab', false, (token) => post('gitlab.com/oauth/revoke', { ...standIn.gitlab.client, token })],
    ['example', false, (token) => post('auth.example.com/revoke', { token }, basic('example'))],
  ])('%s revokes an access token (the refresh token lives on: %s)', async (name, livesOn, revoke) => {
    const { access_token, refresh_token } = await connect(name);
    await revoke(access_token);
    const live = standIn[name].liveTokens();
    expect([live.includes(access_token), live.includes(refresh_token)]).toEqual([false, livesOn]);
    expect(standIn[name].revocations).toBe(1);
  });
});
