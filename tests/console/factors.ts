import { expect, it } from '@jest/globals';
import { TOTP } from 'otpauth';
import type { Route } from 'playwright-core';
import { type Account, addMember } from './accounts.js';
import { enter, expectAccessible, press, sees, shown, signOut, visit } from './browser.js';
import { arrive, call, card, dialog, ends, guest, open, row, world, WRITE } from './installation.js';

const SECURITY = '/w/default/settings/security';

async function givePassword({ password }: Account) {
  await dialog(guest).locator('[name=password]').fill(password);
  await guest.keyboard.press('Enter');
}

async function giveCode(code: string) {
  await guest.getByLabel('Code from your').fill(code);
  await guest.keyboard.press('Enter');
}

/** A member who is signed in as the guest and has added a passkey there. */
async function withPasskey(name: string) {
  const account = await addMember(world, name);
  const client = await world.signIn(account);
  await arrive(SECURITY, account);
  await press(guest, 'Add a passkey');
  await givePassword(account);
  await dialog(guest).getByLabel('Name').fill('Laptop');
  await press(guest, 'Create the passkey');
  await shown(row('Laptop', guest));
  return { account, client };
}

/** Enrols an authenticator app. Each code is good once, so this gives the next half minute's. */
async function addApp(account: Account) {
  const client = await world.signIn(account);
  const { secret } = await client.ok('POST', '/v1/me/totp', { password: account.password });
  const totp = new TOTP({ secret });
  await client.ok('POST', '/v1/me/totp/confirmation', { code: totp.generate() });
  return nextCode(totp);
}

const nextCode = (totp: TOTP) => totp.generate({ timestamp: Date.now() + 30_000 });

export function factors() {
  it('approves with a passkey, whose assertion is good once and for one operation', async () => {
    const { client } = await withPasskey('approver');
    const writes = () => world.standIn.requests.filter(({ path }) => path === '/write').length;
    const before = writes();
    const [first, other] = [await call('passkey', WRITE), await call('passkey', WRITE)];
    const refusal = async (operation: typeof first, assertion: object) =>
      (await client.respond(operation, { assertion })).body.code;
    const challenge = ({ id }: typeof first) => client.ok('POST', `W/operations/${id}/challenge`);
    await challenge(other);
    await open(first, guest);
    // The assertion is tried on the other operation while it is still unused, and then goes on its way.
    const held = new Promise<Route>((resolve) => void guest.route('**/response', resolve, { times: 1 }));
    await press(guest, 'Approve with a passkey');
    const route = await held;
    const { assertion } = route.request().postDataJSON();
    expect(await refusal(other, assertion)).toBe('wrong_factor');
    await route.continue();
    await ends('Succeeded', guest);

    expect(await refusal(first, assertion)).toBe('not_waiting');
    await challenge(other);
    expect(await refusal(other, assertion)).toBe('wrong_factor');
    expect(writes()).toBe(before + 1);
    await open(other, guest);
    await press(guest, 'Deny');
    await ends('Denied', guest);
  });

  it('signs in with a passkey, with a new challenge after a refused one, and removes it only with itself', async () => {
    const { account, client } = await withPasskey('traveller');
    await signOut(guest);
    await enter(guest, account);
    await sees(guest, 'Use a passkey');
    expect(await guest.getByLabel('Code from your').count()).toBe(0);
    await expectAccessible(guest);
    // Another sign-in replaces the challenge that the page holds.
    expect(await world.anyone.refusal('POST', '/v1/sessions', account)).toBe('403 factor_required');
    await press(guest, 'Use a passkey');
    await sees(guest, 'That was not accepted.');
    await press(guest, 'Use a passkey');

    await press(row('Laptop', guest), 'Remove');
    await givePassword(account);
    await sees(guest, 'Use a passkey');
    expect((await client.ok('GET', '/v1/me/factors')).passkeys).toHaveLength(1);
    await press(guest, 'Use a passkey');
    await sees(guest, 'You have no passkeys.');
  });

  it('approves with a code from an app that was added here, which took the passkey', async () => {
    const { account } = await withPasskey('both');
    await press(guest, 'Add an app');
    await givePassword(account);
    await press(guest, 'Use a passkey');
    const totp = new TOTP({ secret: await dialog(guest).locator('code').innerText() });
    await expectAccessible(guest);
    await giveCode(totp.generate());
    await sees(guest, /^Added$/);
    await open(await call('totp'), guest);
    await card(guest).getByLabel('Code from your').fill(nextCode(totp));
    await press(guest, 'Approve');
    await ends('Succeeded', guest);

    // Either now signs in.
    await signOut(guest);
    await enter(guest, account);
    await shown(guest.getByLabel('Code from your'));
    await expectAccessible(guest);
    await press(guest, 'Use a passkey');
    await ends('Succeeded', guest);
  });

  it('signs in with a code, and not with a wrong one', async () => {
    const account = await addMember(world, 'coder');
    const code = await addApp(account);
    await arrive('/', account);
    await giveCode(String((Number(code) + 1) % 1e6).padStart(6, '0'));
    await sees(guest, 'That was not accepted.');
    expect(await guest.getByText('Use a passkey').count()).toBe(0);
    await expectAccessible(guest);
    await giveCode(code);
    await sees(guest, 'Workspace: ');
  });

  it('accepts an invitation with a code, and is then a known browser', async () => {
    const account = await addMember(world, 'invited');
    const code = await addApp(account);
    await world.owner.ok('POST', '/v1/workspaces', { id: 'second', name: 'Second' });
    const { url } = await world.owner.in('second').ok('POST', 'W/invitations', { role: 'member' });
    await arrive(url, account);
    await giveCode(code);
    await sees(guest, 'Workspace: Second');
    const devices = 'SELECT FROM devices JOIN people ON id = person_id WHERE email = $1';
    expect(await world.sql(devices, [account.email])).toHaveLength(1);
  });

  it('removes an app only with its code', async () => {
    const account = await addMember(world, 'leaver');
    await arrive('/', account);
    await sees(guest, 'Workspace: ');
    const code = await addApp(account);
    await visit(guest, '/settings/security');
    await press(guest, 'Remove');
    await givePassword(account);
    await giveCode(code);
    await sees(guest, 'Add an app');
  });
}
