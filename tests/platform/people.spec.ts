import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { Client } from '../support/client.js';
import { CLI, runToEnd } from '../support/processes.js';
import { OWNER, useWorld } from '../support/world.js';

describe('people', () => {
  const world = useWorld();
  const MEMBER = { email: 'member@example.com', password: 'another long password' };
  const invite = async (role: string, by = world.owner) =>
    (await by.ok('POST', 'W/invitations', { role })).url.split('#')[1];
  const accept = (token: string, account = MEMBER) =>
    world.anyone.send('POST', '/v1/invitations/acceptance', { token, ...account });
  let member: Client;
  let id: string;

  it('join by invitation, and as members cannot manage people or OAuth clients', async () => {
    member = new Client(world.platform.url, (await accept(await invite('member'))).body.token);
    ({ id } = await member.ok('GET', '/v1/me'));
    expect((await member.ok('GET', 'W/people')).items).toMatchObject([
      { email: MEMBER.email, role: 'member' },
      { role: 'owner' },
    ]);
    expect(await member.refusal('PUT', `W/people/${id}`, { role: 'owner' })).toBe('403 forbidden');
    expect(await member.refusal('POST', 'W/invitations', { role: 'owner' })).toBe('403 forbidden');
    expect(
      await member.refusal('PUT', '/v1/providers/cloudflare/client', world.standIn.cloudflare.client),
    ).toBe('403 forbidden');
  });

  it("need the account's own password to use an invitation with a known email", async () => {
    await world.owner.ok('POST', '/v1/workspaces', { id: 'second' });
    const token = await invite('member', world.owner.in('second'));
    expect((await accept(token, { ...MEMBER, password: 'not their password' })).status).toBe(401);
    expect((await accept(token)).status).toBe(201);
    expect((await member.ok('GET', '/v1/me')).workspaces).toHaveLength(2);
  });

  it('lose access and their invitations when removed, and the last owner stays', async () => {
    await world.owner.ok('PUT', `W/people/${id}`, { role: 'owner' });
    const wayBack = await invite('owner', member);
    await world.owner.ok('DELETE', `W/people/${id}`);
    expect(await member.refusal('GET', 'W/people')).toBe('404 not_found');
    expect((await accept(wayBack)).status).toBe(404);
    expect(
      await world.owner.refusal('DELETE', `W/people/${(await world.owner.ok('GET', '/v1/me')).id}`),
    ).toBe('409 last_owner');
  });

  it('end their other sessions by changing their password', async () => {
    const other = await world.signIn(MEMBER);
    await member.ok('PUT', '/v1/me/password', {
      password: MEMBER.password,
      new_password: 'a third long password',
    });
    expect(await other.refusal('GET', '/v1/me')).toBe('401 unauthenticated');
    expect((await member.ok('GET', '/v1/me')).id).toBe(id);
  });

  it("recover from a lock-out at the server's command line, which is audited", async () => {
    await Promise.all(
      Array.from({ length: 10 }, () =>
        world.anyone.send('POST', '/v1/sessions', { ...OWNER, password: 'wrong' }),
      ),
    );
    expect(await world.anyone.refusal('POST', '/v1/sessions', OWNER)).toBe('429 rate_limited');
    const { settings } = world.platform;
    const { stdout } = await world.platform.restart(() =>
      runToEnd([CLI, 'recover', OWNER.email, '--data', join(settings.TMPDIR!, 'data')], settings),
    );

    expect(await world.owner.refusal('GET', '/v1/me')).toBe('401 unauthenticated');
    const owner = await world.signIn({ ...OWNER, password: stdout.trim() });
    expect((await owner.ok('GET', 'W/audit?type=person.recovered')).items).toHaveLength(1);
    expect((await owner.ok('POST', 'W/audit/verify')).ok).toBe(true);
  });
});
