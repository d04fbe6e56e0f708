import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { TOTP } from 'otpauth';
import { Authenticator } from '../support/authenticator.js';
import { Client, project } from '../support/client.js';
import { OpenIdProvider } from '../support/openid-provider.js';
import { CLI, runToEnd, start, until } from '../support/processes.js';
import { atTerminal, useFolders, withTerminal } from '../support/terminal.js';
import { OWNER, World } from '../support/world.js';

const world = new World();
const provider = new OpenIdProvider();
const folderOf = useFolders();
const HOUR_MS = 3_600_000;
let settings: Awaited<ReturnType<OpenIdProvider['listen']>>;
let whileDown: Awaited<ReturnType<Client['send']>>;

beforeAll(async () => {
  settings = await provider.listen();
  await world.start(settings);
  whileDown = await world.anyone.send('POST', '/v1/sso/flows', {});
  provider.serve(world.platform.url, world.standIn);
  await world.owner.ok('PUT', 'W/domains', { domains: ['Corp.example'] });
  await world.installWriter();
  await world.install(await project('planner'));
  await world.connect('planner');
}, 240_000);
afterAll(async () => {
  provider.close();
  await world.close();
});

const newName = () => `p-${randomUUID().slice(0, 8)}`;
const clientOf = ({ token }: { token: string }) => new Client(world.platform.url, token);
const invite = async (role = 'member') =>
  (await world.owner.ok('POST', 'W/invitations', { role })).url.split('#')[1];
const finish = (body: object) => world.anyone.send('POST', '/v1/sso/sessions', body);
const lastEvent = async (type: string) =>
  (await world.sql('SELECT details FROM audit_events WHERE type = $1 ORDER BY at DESC', [type]))[0];

async function visit({ url, secret }: { url: string; secret: string }, account: string, ago = 0) {
  return { secret, query: await provider.visit(url, account, ago) };
}
const comeBack = async (account: string) =>
  visit(await world.anyone.ok('POST', '/v1/sso/flows', {}), account);
const signIn = async (account: string, more = {}) => finish({ ...(await comeBack(account)), ...more });

async function newPerson(role = 'member') {
  const name = newName();
  const person = clientOf((await signIn(name, { invitation: await invite(role) })).body);
  /** The proof of a fresh sign-in that is begun at `path`. */
  async function fresh(path = '/v1/me/sign-in') {
    const back = await visit(await person.ok('POST', path), name);
    await person.ok('POST', '/v1/me/sign-in/completion', back);
    return { sign_in: back.secret };
  }
  return Object.assign(person, { name, fresh });
}

async function addPasskey(person: Client, proof: object) {
  const passkey = new Authenticator();
  const options = await person.ok('POST', '/v1/me/passkeys/challenge', proof);
  await person.ok('POST', '/v1/me/passkeys', {
    name: 'Key',
    credential: passkey.register(world.platform.url, options),
  });
  return (challenge: { challenge: string }) => ({ assertion: passkey.assert(world.platform.url, challenge) });
}

describe('signing in', () => {
  it('starts, and takes passwords, while the provider is down', () => {
    expect(whileDown.body).toMatchObject({
      code: 'unavailable',
      detail: expect.stringContaining('127.0.0.1'),
    });
  });

  it('makes a user of someone in a named domain, for half a day and with no password', async () => {
    const name = newName();
    const { body } = await signIn(name);
    const email = `${name}@corp.example`;
    expect(await clientOf(body).ok('GET', '/v1/me')).toMatchObject({
      email,
      sso: true,
      workspaces: [{ id: 'default', role: 'user' }],
    });
    expect(Date.parse(body.expires_at) - world.platform.clock.now()).toBeLessThan(13 * HOUR_MS);
    expect(await world.anyone.refusal('POST', '/v1/sessions', { email, password: '' })).toBe(
      '401 wrong_credentials',
    );
    const change = { password: '', new_password: OWNER.password };
    expect(await clientOf(body).refusal('PUT', '/v1/me/password', change)).toBe('403 no_password');
  });

  it('knows a person by their subject, whatever their email becomes', async () => {
    const person = await newPerson();
    provider.claims.set(person.name, { email: OWNER.email });
    expect(await clientOf((await signIn(person.name)).body).ok('GET', '/v1/me')).toEqual(
      await person.ok('GET', '/v1/me'),
    );
  });

  it.each([
    ['not_invited', { email: 'a@sub.corp.example' }],
    ['unverified_email', { email_verified: false }],
    ['unverified_email', { email_verified: undefined }],
    ['no_email', { email: undefined }],
    ['email_taken', { email: OWNER.email }],
  ])('refuses and audits %s: %j', async (reason, claims) => {
    const name = newName();
    provider.claims.set(name, claims);
    expect((await signIn(name)).body).toMatchObject({ code: 'sso_refused', reason });
    await world.owner.ok('GET', '/v1/audit');
    expect(JSON.parse((await lastEvent('session.refused'))!.details)).toMatchObject({
      subject: name,
      reason,
    });
  });

  it('lets anyone in by an invitation, once, but never into an account that has their email', async () => {
    const [invitation, name, twin] = [await invite(), newName(), newName()];
    provider.claims
      .set(twin, { email: OWNER.email })
      .set(name, { email: 'guest@other.example', email_verified: false });
    expect((await signIn(twin, { invitation })).body.reason).toBe('email_taken');
    const { body } = await signIn(name, { invitation });
    expect((await clientOf(body).ok('GET', '/v1/me')).workspaces).toMatchObject([{ role: 'member' }]);
    expect((await signIn(newName(), { invitation })).status).toBe(404);
  });

  it('does not bring back someone who was removed, unless they are invited', async () => {
    const person = await newPerson();
    await world.owner.ok('DELETE', `W/people/${(await person.ok('GET', '/v1/me')).id}`);
    const workspaces = async (more = {}) =>
      (await clientOf((await signIn(person.name, more)).body).ok('GET', '/v1/me')).workspaces;
    expect(await workspaces()).toEqual([]);
    expect(await workspaces({ invitation: await invite() })).toHaveLength(1);
  });

  it('admits nobody by the domain of a deleted workspace', async () => {
    const [owner, name] = [await world.newWorkspace(), newName()];
    await owner.ok('PUT', 'W/domains', { domains: ['gone.example'] });
    await owner.ok('DELETE', `W?confirm=${owner.workspace}`);
    provider.claims.set(name, { email: 'a@gone.example' });
    expect((await signIn(name)).body.reason).toBe('not_invited');
  });

  it('takes an answer once, and only from the browser that asked', async () => {
    const [mine, theirs] = [await comeBack(newName()), await comeBack(newName())];
    expect((await finish({ ...mine, query: theirs.query })).body.detail).toContain('"state"');
    const replies = await Promise.all([finish(theirs), finish(theirs)]);
    expect(replies.map(({ status }) => status).sort()).toEqual([201, 403]);
    expect((await finish(theirs)).status).toBe(403);
  });

  it('gives nothing for a code that came back to another browser, and begins no flow without JSON', async () => {
    const lured = await comeBack(newName());
    await world.anyone.ok('POST', '/v1/sso/flows/abandonment', {
      state: new URLSearchParams(lured.query).get('state'),
    });
    expect((await finish(lured)).body.code).toBe('sso_refused');
    expect(await world.anyone.refusal('POST', '/v1/sso/flows')).toBe('422 invalid_request');
  });

  it('bounds the flows that one address leaves unfinished, until they expire', async () => {
    const late = await comeBack(newName());
    let status = 201;
    for (let tries = 0; tries < 201 && status === 201; tries++)
      ({ status } = await world.anyone.send('POST', '/v1/sso/flows', {}));
    expect(status).toBe(429);
    await world.sql(`UPDATE sso_flows SET expires_at = expires_at - interval '11 minutes'`);
    expect((await finish(late)).body.code).toBe('sso_refused');
    expect((await signIn(newName())).status).toBe(201);
  });
});

describe('switching to it', () => {
  it('takes the password and the second factor, which every sign-in then still takes', async () => {
    const [person, name] = [await world.newPerson(), newName()];
    const { password } = person.account;
    const assert = await addPasskey(person, { password });
    expect(await person.refusal('POST', '/v1/me/sso', { password: 'wrong' })).toBe('403 wrong_factor');
    const { passkey_options } = (await person.send('POST', '/v1/me/sso', { password })).body;
    const back = await visit(
      await person.ok('POST', '/v1/me/sso', { password, ...assert(passkey_options) }),
      name,
    );
    expect((await finish(back)).status).toBe(403);
    expect(await world.owner.refusal('POST', '/v1/me/sso/completion', back)).toBe('403 sso_refused');
    await person.ok('POST', '/v1/me/sso/completion', back);
    expect(await person.refusal('GET', '/v1/me')).toBe('401 unauthenticated');
    expect(await world.anyone.refusal('POST', '/v1/sessions', person.account)).toBe('401 wrong_credentials');

    const again = await comeBack(name);
    const asked = (await finish(again)).body;
    expect(asked).toMatchObject({ code: 'factor_required', factors: ['passkey'] });
    const { body } = await finish({ ...again, ...assert(asked.passkey_options) });
    expect(await clientOf(body).ok('GET', '/v1/me')).toMatchObject({ id: person.id, sso: true });
  });

  it("refuses another person's account at the provider", async () => {
    const [person, { name }] = [await world.newPerson(), await newPerson()];
    const back = await visit(await person.ok('POST', '/v1/me/sso', { password: OWNER.password }), name);
    expect((await person.send('POST', '/v1/me/sso/completion', back)).body.reason).toBe('subject_taken');
  });
});

describe('a fresh sign-in', () => {
  const plan = () =>
    world.agent.call('planner/dns', {
      program: JSON.stringify([
        {
          call: world.dnsWrite,
          body: JSON.stringify({ type: 'A', name: `${newName()}.example.com`, content: '192.0.2.7' }),
        },
      ]),
    });
  const at = ({ id }: { id: string }, route = 'sign-in') => `W/operations/${id}/${route}`;

  it('approves the one request that it was begun for', async () => {
    const [person, first, second] = [await newPerson(), await plan(), await plan()];
    expect(first.request.kind).toBe('auth:password');
    const proof = await person.fresh(at(first));
    expect((await person.respond(second, proof)).body.code).toBe('wrong_factor');
    expect((await person.respond(first, await person.fresh())).body.code).toBe('wrong_factor');
    expect(
      (await person.respond(first, { sign_in: (await person.ok('POST', at(first))).secret })).body.code,
    ).toBe('wrong_factor');
    expect((await person.respond(first, { password: '' })).body.code).toBe('no_password');
    expect((await (await newPerson()).respond(first, proof)).body.code).toBe('wrong_factor');
    expect((await person.respond(first, proof)).body.status).toBe('succeeded');

    const assert = await addPasskey(person, await person.fresh());
    const asserted = assert(await person.ok('POST', at(second, 'challenge')));
    expect((await person.respond(second, asserted)).body.status).toBe('succeeded');
  });

  it('is refused if it is old, or of someone else', async () => {
    const [person, other] = [await newPerson(), await newPerson()];
    const complete = async (back: object) =>
      (await person.send('POST', '/v1/me/sign-in/completion', back)).body.reason;
    const flow = await person.ok('POST', '/v1/me/sign-in');
    expect(flow.url).toContain('prompt=login&max_age=0');
    // The browser can change what is asked for, so only the answer counts.
    const url = flow.url.replace('prompt=login&max_age=0', 'max_age=9999');
    expect(await complete(await visit({ ...flow, url }, person.name, 600))).toBe('not_fresh');
    expect(await complete(await visit(await person.ok('POST', '/v1/me/sign-in'), other.name))).toBe(
      'other_person',
    );
    expect(await person.refusal('POST', '/v1/me/totp', { sign_in: flow.secret })).toBe('403 wrong_factor');
  });

  it('never passes for the password of a format 1 Action, nor does a passkey, but they can deny it', async () => {
    const person = await newPerson();
    await addPasskey(person, await person.fresh());
    const operation = await world.agent.call('writer/password', { calls: [] });
    for (const route of ['sign-in', 'challenge'])
      expect(await person.refusal('POST', at(operation, route))).toBe('403 no_password');
    expect((await person.respond(operation, await person.fresh())).body.detail).toContain('format 1');
    expect((await person.respond(operation, { deny: true })).body.status).toBe('denied');
  });

  it.each(['totp', 'passkey'])('does not pass for auth:%s', async (action) => {
    const [person, operation] = [
      await newPerson(),
      await world.agent.call(`writer/${action}`, { calls: [] }),
    ];
    expect(await person.refusal('POST', at(operation))).toBe('422 invalid_request');
    expect((await person.respond(operation, await person.fresh())).status).toBe(422);
  });

  it('makes one rule', async () => {
    const owner = await newPerson('owner');
    const rule = { effect: 'allow', assistant: 'planner', host: 'api.cloudflare.com' };
    expect((await owner.send('POST', 'W/rules', rule)).body).toMatchObject({
      code: 'factor_required',
      factors: ['sign_in'],
    });
    const proof = await owner.fresh();
    const { id } = await owner.ok('POST', 'W/rules', { ...rule, ...proof });
    await owner.ok('DELETE', `W/rules/${id}`);
    expect(await owner.refusal('POST', 'W/rules', { ...rule, ...proof })).toBe('403 wrong_factor');
  });

  it('changes a factor only together with that factor, and survives a wrong code', async () => {
    const person = await newPerson();
    const totp = new TOTP({ secret: (await person.ok('POST', '/v1/me/totp', await person.fresh())).secret });
    const code = (later = 0) => ({ code: totp.generate({ timestamp: world.platform.clock.now() + later }) });
    await person.ok('POST', '/v1/me/totp/confirmation', code());
    const remove = async (body: object) => (await person.send('POST', '/v1/me/totp/removal', body)).body;
    const proof = await person.fresh();
    expect((await remove(code(30_000))).factors).toEqual(['sign_in']);
    expect((await remove(proof)).factors).toEqual(['totp']);
    expect((await remove({ ...proof, code: '1' })).code).toBe('wrong_factor');
    expect(await remove({ ...proof, ...code(30_000) })).toBeUndefined();
  });
});

describe('the command line', () => {
  const CODE = /[A-Z]{4}-[A-Z]{4}/;
  const CONFIRM = '/v1/terminal-sign-ins/confirmation';
  const begin = (stored: boolean) => world.anyone.ok('POST', '/v1/terminal-sign-ins', { stored });
  const collect = (secret: string) =>
    world.anyone.send('POST', '/v1/terminal-sign-ins/collection', { secret });

  it('logs in through the browser, and gets no session by itself', async () => {
    const [person, env] = [await newPerson(), { XDG_CONFIG_HOME: folderOf() }];
    const login = start([CLI, 'login', '--browser', '--url', world.platform.url], env);
    const [user_code] = await until(() => CODE.exec(login.stderr));
    await person.ok('POST', CONFIRM, { user_code, ...(await person.fresh()) });
    await until(() => login.stderr.includes(`as ${person.name}@corp.example`));
    const refused = await runToEnd([CLI, 'keys', 'create', 'Mine'], env);
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('confirm in a browser') });
  });

  it('gets a token once, and only after a fresh sign-in in a session', async () => {
    const [person, { user_code, secret }] = [await newPerson(), await begin(true)];
    expect(await person.refusal('POST', CONFIRM, { user_code })).toBe('403 factor_required');
    expect(await person.refusal('POST', CONFIRM, { user_code: 'AAAA-AAAA' })).toBe('422 invalid_request');
    expect((await collect(secret)).body).toEqual({ session: null });
    await person.ok('POST', CONFIRM, { user_code: user_code.toLowerCase(), ...(await person.fresh()) });
    const stored = clientOf((await collect(secret)).body.session);
    expect((await collect(secret)).status).toBe(404);
    expect(await stored.refusal('POST', '/v1/me/sign-in')).toBe('403 forbidden');
    expect(await stored.refusal('POST', CONFIRM, { user_code: (await begin(false)).user_code })).toBe(
      '403 forbidden',
    );
  });

  it('gets no session that outlasts the one which confirmed it', async () => {
    const confirmedBy = async (person: Client) => {
      const { user_code, secret } = await begin(false);
      await person.ok('POST', CONFIRM, { user_code, password: OWNER.password });
      return (await collect(secret)).body.session;
    };
    const first = await confirmedBy(world.owner);
    expect(Date.parse(first.expires_at) - world.platform.clock.now()).toBeLessThan(HOUR_MS / 5);
    expect((await confirmedBy(clientOf(first))).expires_at).toBe(first.expires_at);
  });

  withTerminal('at a terminal', () => {
    it('sends the person to the browser where it would ask for a password', async () => {
      const [person, { user_code, secret }] = [await newPerson(), await begin(true)];
      await person.ok('POST', CONFIRM, { user_code, ...(await person.fresh()) });
      const env = world.envOf(clientOf((await collect(secret)).body.session));
      await world.sql('DELETE FROM terminal_sign_ins');
      const running = atTerminal(['keys', 'create', 'Mine'], env, []);
      const waiting = await until(
        async () => (await world.sql('SELECT user_code FROM terminal_sign_ins'))[0],
      );
      await person.ok('POST', CONFIRM, { ...waiting, ...(await person.fresh()) });
      expect(await running).toMatchObject({ code: 0, screen: expect.stringContaining('twk_') });
    });
  });
});

it('is undone by `tokenward recover`', async () => {
  const { name } = await newPerson();
  const email = `${name}@corp.example`;
  const { stdout } = await runToEnd([CLI, 'recover', email], {
    DATABASE_URL: await world.platform.databaseUrl(),
  });
  const person = await world.signIn({ email, password: stdout.trim() });
  expect((await person.ok('GET', '/v1/me')).sso).toBe(false);
  expect((await signIn(name)).body.reason).toBe('email_taken');
});

it("shows the client's secret and the flows' secrets nowhere", async () => {
  const kept = (await world.dump()) + world.platform.logs();
  expect(kept + Client.replies.join()).not.toContain(settings.TOKENWARD_OIDC_CLIENT_SECRET);
  expect(kept).not.toContain('twf_');
});
