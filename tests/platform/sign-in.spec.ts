import { randomUUID } from 'node:crypto';
import { afterEach, describe, expect, it } from '@jest/globals';
import { TOTP } from 'otpauth';
import { Authenticator } from '../support/authenticator.js';
import { type Client, project } from '../support/client.js';
import { OWNER, useWorld } from '../support/world.js';

const world = useWorld();
const { password } = OWNER;
const signIn = (body: object) => world.anyone.refusal('POST', '/v1/sessions', body);
const IN = '201 undefined';

afterEach(() => world.sql('DELETE FROM guesses'));

describe('a session', () => {
  it('is in nothing that a browser would send to another port', async () => {
    const { headers, body } = await world.anyone.send('POST', '/v1/sessions', world.account);
    expect(headers.get('set-cookie')).toBeNull();
    const asBrowser = { cookie: `tokenward_session=${body.token}`, origin: world.platform.url };
    expect(await world.anyone.refusal('POST', 'W/keys', { name: 'k' }, asBrowser)).toBe(
      '401 unauthenticated',
    );
  });

  it('ends at sign-out, as a key does when it is revoked', async () => {
    const person = await world.signIn({ password, email: world.account.email.toUpperCase() });
    const key = await person.newKey();
    await person.ok('DELETE', `W/keys/${(await person.ok('GET', 'W/keys')).items.at(-1).id}`);
    await person.ok('DELETE', '/v1/sessions/current');
    expect(await person.refusal('GET', '/v1/me')).toBe('401 unauthenticated');
    expect(await key.refusal('GET', 'W/actions')).toBe('401 unauthenticated');
  });

  it('ends when its person changes their password in another', async () => {
    const person = await world.newPerson();
    const other = await world.signIn(person.account);
    await person.ok('PUT', '/v1/me/password', { password, new_password: 'another long password' });
    expect(await other.refusal('GET', '/v1/me')).toBe('401 unauthenticated');
    expect((await person.ok('GET', '/v1/me')).id).toBe(person.id);
  });
});

describe('wrong passwords', () => {
  it('lock a stranger out after ten, even sent at once, but not a browser that the person has used', async () => {
    const { account } = await world.newPerson();
    const device = randomUUID();
    await signIn({ ...account, device });
    const tries = await Promise.all(
      Array.from({ length: 14 }, () => signIn({ ...account, password: 'wrong' })),
    );
    expect(tries.filter((refusal) => refusal === '401 wrong_credentials')).toHaveLength(10);
    expect([
      await signIn(account),
      await signIn({ ...account, device: randomUUID() }),
      await signIn({ ...account, device }),
    ]).toEqual(['429 rate_limited', '429 rate_limited', IN]);
  });

  it("hold up neither an agent's call nor a known browser", async () => {
    const device = randomUUID();
    await world.install(await project('probe'));
    await Promise.all([world.agent.call('probe/plain', { calls: [] }), signIn({ ...world.account, device })]);
    let answered = 0;
    const flood = Array.from({ length: 9 }, (_, n) =>
      signIn({ email: `${n}@example.com`, password }).then(() => answered++),
    );
    await Promise.race(flood);
    expect((await world.agent.call('probe/plain', { calls: [] })).status).toBe('succeeded');
    expect(await signIn({ ...world.account, device })).toBe(IN);
    // Were they let onto all four of Node's worker threads, at least six would have come first.
    expect(answered).toBeLessThan(6);
    await Promise.all(flood);
  });
});

describe('a second factor', () => {
  async function addTotp(person: Client, proof = {}) {
    const totp = new TOTP({
      secret: (await person.ok('POST', '/v1/me/totp', { password, ...proof })).secret,
    });
    const nextCode = async () => (
      await world.platform.clock.advance(30),
      { code: totp.generate({ timestamp: world.platform.clock.now() }) }
    );
    await person.ok('POST', '/v1/me/totp/confirmation', await nextCode());
    return nextCode;
  }
  async function addPasskey(person: Client, proof = {}) {
    const passkey = new Authenticator();
    const options = await person.ok('POST', '/v1/me/passkeys/challenge', { password, ...proof });
    await person.ok('POST', '/v1/me/passkeys', {
      name: 'Key',
      credential: passkey.register(world.platform.url, options),
    });
    return passkey;
  }
  async function expectNoChangeByPassword(person: Client, id = 'none') {
    for (const [path, more] of [
      ['totp'],
      ['totp/removal'],
      ['passkeys/challenge'],
      ['passkeys/removal', { id }],
    ] as const)
      expect([path, await person.refusal('POST', `/v1/me/${path}`, { password, ...more })]).toEqual([
        path,
        '403 factor_required',
      ]);
  }

  it('that is an authenticator app is needed to sign in, to join by invitation, and to change a factor', async () => {
    const person = await world.newPerson();
    const nextCode = await addTotp(person);
    const token = (
      await (await world.newWorkspace()).ok('POST', 'W/invitations', { role: 'member' })
    ).url.split('#')[1];
    expect(
      await world.anyone.refusal('POST', '/v1/invitations/acceptance', { token, ...person.account }),
    ).toBe('403 factor_required');
    const withCode = { ...person.account, ...(await nextCode()) };
    expect([await signIn(person.account), await signIn(withCode), await signIn(withCode)]).toEqual([
      '403 factor_required',
      IN,
      '403 wrong_factor',
    ]);
    await expectNoChangeByPassword(person);
    await person.ok('POST', '/v1/me/totp/removal', { password, ...(await nextCode()) });
    expect(await signIn(person.account)).toBe(IN);
  });

  it('that is a passkey is too, and a code does not stand in for it when another is added', async () => {
    const person = await world.newPerson();
    const passkey = await addPasskey(person);
    const asserted = async (by = passkey) => {
      const { body } = await world.anyone.send('POST', '/v1/sessions', person.account);
      return { assertion: by.assert(world.platform.url, body.passkey_options) };
    };
    expect(await signIn({ ...person.account, ...(await asserted(new Authenticator(passkey.id))) })).toBe(
      '403 wrong_factor',
    );
    expect(await signIn({ ...person.account, ...(await asserted()) })).toBe(IN);
    await expectNoChangeByPassword(person, passkey.id);
    const nextCode = await addTotp(person, await asserted());
    await expect(addPasskey(person, await nextCode())).rejects.toThrow('factor_required');
  });
});
