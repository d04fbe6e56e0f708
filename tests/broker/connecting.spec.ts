import { spawnSync } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { generateGrantKeys } from '@tokenward/signing';
import type { Interceptor } from '@tokenward/stand-in';
import { until } from '../support/processes.js';
import { MAIN } from './process.js';
import {
  amend,
  BY_PERSON,
  type Integration,
  jsonReply,
  PERSON,
  refusal,
  SCOPES,
  startWorld,
  TOKEN_ENDPOINT,
  type World,
} from './world.js';

let world: World;
let zones: Integration;

beforeAll(async () => {
  world = await startWorld();
}, 120_000);
afterAll(() => world.close());
beforeEach(async () => {
  await world.reset();
  zones = world.integration();
});
afterEach(async () => expect(await world.leaks()).toEqual([]));

const formsSentTo = (path: string) =>
  world.standIn.requests
    .filter((request) => request.path === path)
    .map(({ body }) => new URLSearchParams(String(body)));

describe('the internal APIs', () => {
  it("do not open to the other app's secret", async () => {
    await zones.connect();
    const body = { grant: await zones.grant(), provider: 'cloudflare' };
    const { controller, team } = world.secrets;
    expect(await world.post('/team/token', body, { secret: controller })).toMatchObject({ status: 401 });
    expect(
      await world.post('/controller/connections/revoke', { ...zones.key, actor: PERSON }, { secret: team }),
    ).toMatchObject({ status: 401 });
    expect(await world.post('/team/token', body)).toMatchObject({ status: 200 });
  });

  it('stay shut, with a one-line reason, when the vault key is too short', () => {
    const { status, stderr } = spawnSync(process.execPath, [MAIN], {
      env: { ...world.env, TOKENWARD_VAULT_KEY: 'c2hvcnQ=' },
      encoding: 'utf8',
    });
    expect([status, stderr]).toEqual([1, 'TOKENWARD_VAULT_KEY must be 32 bytes in base64.\n']);
  });
});

describe('a credential that was meant for other code than is installed', () => {
  it('is not stored', async () => {
    await zones.begin();
    const { workspace_id, assistant } = zones.key;
    const input = {
      workspace_id,
      owner_id: '',
      assistant,
      name: 'key',
      placement: 'header',
      value: 'a value',
      actor: PERSON,
    };
    const seal = (digest: string) => world.post('/controller/stored-inputs/seal', { ...input, digest });
    expect(await seal('other')).toMatchObject(refusal(409, 'confirmation_required'));
    expect(await world.sql('SELECT FROM stored_inputs')).toEqual([]);
    expect((await seal('digest')).status).toBe(200);
  });
});

describe('an OAuth client', () => {
  it('is refused for an unknown provider or scope, or with a control character', async () => {
    expect(await world.putClient({ provider: 'nobody' })).toMatchObject(refusal(404, 'not_found'));
    expect(await world.putClient({ enabled_scopes: ['constructor'] })).toMatchObject(
      refusal(422, 'invalid_request'),
    );
    expect(await world.putClient({ client_id: 'a\0b' })).toMatchObject(refusal(422, 'invalid_request'));
  });

  it('keeps its secret when none is given, which another client cannot', async () => {
    expect(await world.putClient({ client_secret: undefined })).toMatchObject({ status: 200 });
    expect(await zones.connect()).toMatchObject({ status: 200 });
    expect((await world.putClient({ client_id: 'another', client_secret: undefined })).body).toMatchObject({
      code: 'invalid_request',
      pointer: '/client_secret',
    });
  });

  it('must exist before anybody connects', async () => {
    await world.sql('DELETE FROM oauth_clients');
    expect(await zones.begin()).toMatchObject(refusal(409, 'client_not_configured'));
  });

  it('has a write scope only while the operator lists it', async () => {
    const scopes = ['dns.read', 'dns.write'];
    expect((await world.putClient()).body).toEqual({
      enabled_scopes: ['zone.read', 'dns.read', 'offline_access'],
    });
    expect(await zones.begin(scopes)).toMatchObject(refusal(409, 'scope_not_enabled'));

    await world.putClient({ enabled_scopes: ['dns.write'] });
    await zones.connect(scopes);
    expect((await zones.token()).body.granted_scopes).toEqual(scopes);

    await world.putClient();
    expect((await zones.token()).body.granted_scopes).toEqual(['dns.read']);
  });
});

describe('consent', () => {
  it('asks for exactly the declared scopes with PKCE, and stores neither state nor verifier in clear', async () => {
    const { url } = (await zones.begin()).body;
    const asked = new URL(url).searchParams;
    const stored = JSON.stringify(await world.sql('SELECT * FROM consents'));
    const done = await zones.complete(new URL(await world.standIn.cloudflare.consent(url)).search);
    const verifier = formsSentTo(TOKEN_ENDPOINT.path)[0]!.get('code_verifier')!;

    expect(done).toEqual({ status: 200, body: { ...zones.key, owner_id: undefined, missing_scopes: [] } });
    expect(asked.get('scope')).toBe('zone.read offline_access');
    expect(asked.get('code_challenge')).toBe(createHash('sha256').update(verifier).digest('base64url'));
    expect(stored).toContain(zones.key.workspace_id);
    expect(stored).not.toContain(asked.get('state'));
    expect(stored).not.toContain(verifier);
    expect((await zones.event('integration.connected')).details).toEqual({
      assistant: 'zones',
      provider: 'cloudflare',
      scopes: SCOPES,
      missing_scopes: [],
      ...BY_PERSON,
    });
  });

  it('completes once, even when the callback comes many times at once', async () => {
    const query = await zones.callback();
    const answers = await Promise.all(Array.from({ length: 8 }, () => zones.complete(query)));
    expect(answers.map(({ body }) => body.code ?? 'done').sort()).toEqual([
      'done',
      ...Array(7).fill('invalid_state'),
    ]);
    expect(formsSentTo(TOKEN_ENDPOINT.path)).toHaveLength(1);
  });

  it('is refused to another person, whose try does not use it up', async () => {
    const query = await zones.callback();
    expect(await zones.complete(query, { ...PERSON, id: randomUUID() })).toMatchObject(
      refusal(400, 'invalid_state'),
    );
    expect(await zones.complete(query)).toMatchObject({ status: 200 });
  });

  it('does not expire while its code is being exchanged', async () => {
    const query = await zones.callback();
    await world.sql(`UPDATE consents SET expires_at = now() + interval '30 seconds'`);
    let lasting;
    world.intercept(async (_request, next) => {
      lasting = await world.sql(
        `SELECT FROM consents WHERE used AND expires_at > now() + interval '5 minutes'`,
      );
      return next();
    });
    await zones.complete(query);
    expect(lasting).toHaveLength(1);
  });

  it('expires', async () => {
    const query = await zones.callback();
    await world.sql(`UPDATE consents SET expires_at = '2000-01-01'`);
    expect(await zones.complete(query)).toMatchObject(refusal(400, 'invalid_state'));
  });

  it.each(['', 'code=x', 'code=x&state=%00'])('refuses the callback "%s"', async (query) => {
    expect(await zones.complete(query)).toMatchObject(refusal(400, 'invalid_state'));
  });

  it('sends no code that another issuer made', async () => {
    const from = async (issuer: string) => zones.complete(`${await zones.callback()}&iss=${issuer}`);
    expect(await from('https://other.example.com')).toMatchObject(refusal(502, 'provider_error'));
    expect(formsSentTo(TOKEN_ENDPOINT.path)).toEqual([]);
    expect(await from('https://dash.cloudflare.com')).toMatchObject({ status: 200 });
  });

  it('leaves an earlier connection alone when the person declines', async () => {
    await zones.connect();
    const before = await zones.row();
    expect(await zones.connect(SCOPES, { deny: true })).toMatchObject(refusal(400, 'consent_denied'));
    expect(await zones.row()).toEqual(before);
  });

  it('stores and reports a narrower grant', async () => {
    const { body } = await zones.connect(['dns.read', ...SCOPES], { scopes: SCOPES });
    expect(body.missing_scopes).toEqual(['dns.read']);
    expect((await zones.token()).body.granted_scopes).toEqual(SCOPES);
  });

  it.each(['zone.read dns.read offline_access', 'dns.read,zone.read', undefined])(
    'holds just what was asked when the reply says %s',
    async (scope) => {
      world.intercept(amend({ scope }));
      expect((await zones.connect()).body.missing_scopes).toEqual([]);
      expect((await zones.token()).body.granted_scopes).toEqual(SCOPES);
    },
  );

  it('leaves out the scopes that the operator has not enabled, if it may and any route is left', async () => {
    world.intercept(amend({ scope: undefined }));
    const { url } = (await zones.begin([...SCOPES, 'dns.write'], false)).body;
    expect(new URL(url).searchParams.get('scope')).toBe('zone.read offline_access');
    await world.putClient({ enabled_scopes: ['dns.write'] });
    const done = await zones.complete(new URL(await world.standIn.cloudflare.consent(url)).search);
    expect(done.body.missing_scopes).toEqual(['dns.write']);
    await world.putClient();
    expect(await zones.begin(['dns.write', 'offline_access'], false)).toMatchObject(
      refusal(409, 'scope_not_enabled'),
    );
  });

  it.each<[Interceptor, string, string]>([
    [() => ({ status: 503, body: '<html>' }), 'provider_unavailable', 'Cloudflare is not answering'],
    [() => jsonReply(429, { error: 'slow_down' }), 'provider_unavailable', 'Cloudflare is not answering'],
    [() => 'drop', 'provider_unavailable', 'Cloudflare is not answering'],
    [() => ({ status: 401 }), 'provider_error', 'refused the OAuth client'],
    [() => jsonReply(200, {}), 'provider_error', 'gave no tokens'],
  ])('says whose fault a failure is, and where it was (%#)', async (reply, code, words) => {
    world.intercept(reply);
    expect((await zones.connect()).body).toMatchObject({
      ...{ code, detail: expect.stringContaining(words) },
      ...{ workspace: zones.key.workspace_id, assistant: 'zones' },
    });
  });

  it('takes a reply with a blank refresh token and no type', async () => {
    world.intercept(amend({ refresh_token: '', token_type: undefined }));
    expect(await zones.connect()).toMatchObject({ status: 200 });
  });

  it.each([7, 'DPoP'])('revokes a token of the type %s, and does not repeat it', async (token_type) => {
    world.intercept(amend({ token_type }));
    expect(await zones.connect()).toMatchObject(refusal(502, 'provider_error'));
    expect(await zones.row()).toBeUndefined();
    expect(formsSentTo('/oauth2/revoke')).toHaveLength(2);
    expect(await world.leaks()).toEqual([]);
  });

  it('follows no redirect from the token endpoint', async () => {
    world.intercept(() => ({ status: 307, headers: { location: 'https://other.example.com/token' } }));
    expect(await zones.connect()).toMatchObject(refusal(502, 'provider_error'));
    expect(world.standIn.requests.map(({ host }) => host)).not.toContain('other.example.com');
  });
});

describe('a token', () => {
  beforeEach(async () => void (await zones.connect()));

  it("is the provider's, and leaves against a grant", async () => {
    const { body } = await zones.token();
    expect(body).toEqual({
      access_token: expect.any(String),
      pasted: false,
      generation: 1,
      routes_version: expect.any(Number),
      granted_scopes: SCOPES,
    });
    expect(world.standIn.cloudflare.secrets()).toContain(body.access_token);
  });

  it.each([
    ['has expired', { exp: 1 }, 'invalid_grant'],
    ['is for deriving a contract', { purpose: 'derive' }, 'invalid_grant'],
    ['names no connection', { connections: {} }, 'invalid_grant'],
    ['names another connection', { connections: { cloudflare: randomUUID() } }, 'credential_missing'],
    ["is another workspace's", { workspace_id: 'other' }, 'credential_missing'],
    ["is another Assistant's", { assistant: 'other' }, 'credential_missing'],
  ] as const)('stays in when the grant %s', async (_name, changes, code) => {
    expect((await zones.token({ grant: await zones.grant(changes) })).body.code).toBe(code);
  });

  it('stays in when another key signed the grant', async () => {
    const grant = await zones.grant({}, generateGrantKeys().privateKey);
    expect(await zones.token({ grant })).toMatchObject(refusal(403, 'invalid_grant'));
  });

  it('does not go to a grant from before the person consented again', async () => {
    const grant = await zones.grant();
    await zones.connect();
    expect(await zones.token({ grant })).toMatchObject(refusal(409, 'credential_missing'));
    expect(await zones.token()).toMatchObject({ status: 200 });
  });

  it("does not open in another connection's row", async () => {
    const other = world.integration();
    await other.connect();
    await other.set(`sealed_tokens = '${(await zones.row()).sealed_tokens}'`);
    expect(await other.token()).toMatchObject(refusal(500, 'internal'));
    expect(await other.revoke()).toEqual({ status: 200, body: { revoked_at_provider: false } });
    expect(await other.row()).toBeUndefined();
  });

  it("goes to no grant but its owner's, and does not open when its row is given another owner", async () => {
    const [mine, owner] = [world.integration(), randomUUID()];
    await mine.connect();
    await mine.set(`owner_id = '${owner}'`);
    const refusals = [undefined, randomUUID(), owner].map(
      async (personal) => (await mine.token({ grant: await mine.grant({ personal }) })).body.code,
    );
    expect(await Promise.all(refusals)).toEqual(['credential_missing', 'credential_missing', 'internal']);
  });

  it('does not open when its row is moved to another workspace', async () => {
    const grant = await zones.grant({ workspace_id: 'moved' });
    await zones.set(`workspace_id = 'moved'`);
    expect(await zones.token({ grant })).toMatchObject(refusal(500, 'internal'));
  });

  it('would be found by the search for leaks that ends each test', async () => {
    const { access_token } = (await zones.token()).body;
    await zones.set(`sealed_tokens = '${access_token}'`);
    expect(await world.leaks()).toEqual([access_token]);
    await world.reset();
  });
});

describe('revoking', () => {
  beforeEach(async () => void (await zones.connect()));

  it('ends both tokens at the provider, and says who did it', async () => {
    const [grant, actor] = [await zones.grant(), { id: randomUUID(), name: 'other@example.com' }];
    expect((await zones.revoke(actor)).body).toEqual({ revoked_at_provider: true });
    const sent = formsSentTo('/oauth2/revoke').map((form) => form.get('token'));
    expect(sent.sort()).toEqual(world.standIn.cloudflare.secrets().slice(-2).sort());
    expect(await zones.token({ grant })).toMatchObject(refusal(409, 'credential_missing'));
    expect((await zones.event('integration.revoked')).details).toMatchObject({
      actor: actor.id,
      actor_name: actor.name,
      scopes: SCOPES,
    });
  });

  it('changes nothing unless its event is stored too', async () => {
    await world.sql('ALTER TABLE outbox ADD CONSTRAINT unsavable CHECK (false) NOT VALID');
    const answer = await zones.revoke();
    await world.sql('ALTER TABLE outbox DROP CONSTRAINT unsavable');
    expect([answer.status, world.standIn.cloudflare.revocations]).toEqual([500, 0]);
    expect(await zones.token()).toMatchObject({ status: 200 });
  });

  it('ends the connection when the provider fails, and tries again by itself', async () => {
    const mend = world.intercept(() => jsonReply(503, {}), { path: '/oauth2/revoke' });
    expect((await zones.revoke()).body).toEqual({ revoked_at_provider: false });
    expect(await zones.row()).toBeUndefined();
    expect(await zones.revocations()).toMatchObject([{ state: 'pending', failures: 1 }]);
    expect(await zones.event('integration.revocation_ended')).toBeUndefined();
    mend();
    await world.putClient();
    const { details } = await until(() => zones.event('integration.revocation_ended'));
    expect(details).toMatchObject({ revoked_at_provider: true, ...BY_PERSON });
    expect([await zones.revocations(), world.standIn.cloudflare.revocations]).toEqual([[], 2]);
  });

  it('ends the tokens of earlier consents too', async () => {
    await zones.connect();
    expect((await zones.revoke()).body).toEqual({ revoked_at_provider: true });
    const sent = formsSentTo('/oauth2/revoke').map((form) => form.get('token'));
    expect(sent.sort()).toEqual(world.standIn.cloudflare.secrets().slice(-4).sort());
  });

  it('uses the client that the tokens were issued to, as refreshing does', async () => {
    await world.putClient({ client_id: 'another', client_secret: 'its-secret' });
    expect((await zones.token({ dead_generation: 1 })).body.generation).toBe(2);
    expect((await zones.revoke()).body).toEqual({ revoked_at_provider: true });
  });

  it('follows the removal of the client, with the secret that it had last', async () => {
    await world.putClient({ client_secret: 'mistyped' });
    await world.putClient({ client_id: 'another', client_secret: 'its-secret' });
    await world.putClient();
    const { body } = await world.post('/controller/clients/remove', {
      provider: 'cloudflare',
      actor: PERSON,
    });
    expect(body.ended).toEqual([zones.key]);
    expect(await zones.begin()).toMatchObject(refusal(409, 'client_not_configured'));
    const { details } = await until(() => zones.event('integration.revocation_ended'));
    expect(details).toMatchObject({ revoked_at_provider: true });
  });

  it('ends a consent that was under way, and may be repeated', async () => {
    const query = await zones.callback();
    await zones.revoke();
    expect(await zones.complete(query)).toMatchObject(refusal(400, 'invalid_state'));
    expect(await zones.revoke()).toEqual({ status: 200, body: { revoked_at_provider: false } });
  });
});
