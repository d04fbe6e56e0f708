// An installation of its own, as behind a TLS proxy: it is reached on loopback, and its public address is another.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, it } from '@jest/globals';
import { enter, expectAccessible, faults, launch, newTab, PHONE, press, sees } from '../console/browser.js';
import { project } from '../support/client.js';
import { HAS_SERVERS } from '../support/database.js';
import { withChromium } from '../support/needs.js';
import { until } from '../support/processes.js';
import { OWNER, useOwnWorld } from '../support/world.js';
import { approve, ManualClient } from './sign-in.js';

const PUBLIC = 'https://tokenward.example.com';
const resource = `${PUBLIC}/mcp`;
const world = useOwnWorld({ TOKENWARD_PUBLIC_URL: PUBLIC });
const register = (metadata?: object) => ManualClient.register(world.platform.url, metadata);
const signIn = async (client: ManualClient) =>
  client.exchange(await approve(world.owner, client.address({ resource })));
const keys = async () =>
  (await world.owner.ok('GET', 'W/keys')).items.filter((key: { client: unknown }) => key.client);

it('gives out only its public address, whatever host is asked for', async () => {
  const forwarded = { 'x-forwarded-host': 'other.example.com' };
  const read = (name: string) => world.anyone.ok('GET', `/.well-known/${name}`, undefined, forwarded);
  expect(await read('oauth-protected-resource')).toMatchObject({ resource, authorization_servers: [PUBLIC] });
  expect(await read('oauth-authorization-server')).toMatchObject({
    issuer: PUBLIC,
    token_endpoint: `${PUBLIC}/oauth/token`,
  });
  const client = await register();
  expect((await approve(world.owner, client.address({ resource }))).searchParams.get('iss')).toBe(PUBLIC);
  await expect(approve(world.owner, client.address())).rejects.toThrow('invalid_target');
});

withChromium('the consent page', () => {
  it('follows a sign-in, says who asks, and gives the client only what is ticked', async () => {
    await world.install(await project('probe'));
    const app = createServer((_request, response) => response.end('Back in the client'));
    await once(app.listen(0, '127.0.0.1'), 'listening');
    const redirect_uri = `http://localhost:${(app.address() as AddressInfo).port}/back`;
    const name = '<b>Trusted</b>';
    const client = await register({ client_name: name, redirect_uris: [redirect_uri] });
    const address = client.address({ resource, redirect_uri });
    const browser = await launch(world);
    try {
      const page = await newTab(browser, world, 'en-US', { viewport: PHONE });
      await page.goto(address);
      await sees(page, 'Sign in to decide');
      const outsider = await world.newPerson('user');
      await world.owner.ok('DELETE', `W/people/${outsider.id}`);
      await enter(page, outsider.account);
      await sees(page, 'Ask an owner for an invitation');
      await press(page, 'Sign out');
      await enter(page, (await world.newPerson('user')).account);
      await press(page, 'Use another account');
      await enter(page);
      for (const text of [name, 'a program on this device', 'localhost', 'All Actions of probe'])
        await sees(page, text);
      const consentPage = page.url();
      expect(await page.getByRole('checkbox', { checked: true }).count()).toBe(0);
      await press(page, 'Allow');
      await sees(page, 'Choose at least one Action.');
      await page.getByText('Choose among those of probe').click();
      await page.getByRole('checkbox', { name: 'plain', exact: true }).check();
      await expectAccessible(page);
      await press(page, 'Allow');
      await sees(page, 'Back in the client');
      expect((await client.exchange(new URL(page.url()), { redirect_uri })).status).toBe(200);
      expect(await keys()).toContainEqual(expect.objectContaining({ name, actions: ['probe/plain'] }));

      await page.goto('/w/default/settings/keys');
      await sees(page, 'After 30 days without use');
      await page.goto(consentPage);
      await sees(page, 'has expired or was answered');
      await page.goto(address);
      await press(page, 'Refuse');
      await sees(page, 'Back in the client');
      expect(new URL(page.url()).searchParams.get('error')).toBe('access_denied');
      expect([faults, await page.context().cookies()]).toEqual([[], []]);
    } finally {
      await browser.close();
      app.close();
    }
  }, 120_000);
});

it('does not let a restored database revive a used token', async () => {
  const client = await register();
  const { refresh_token } = await signIn(client);
  const [backup] = await world.sql('SELECT watermark FROM installation');
  await client.refresh(refresh_token);
  // A copy of a server's own files differs only in its watermark. A copied embedded folder has another fingerprint.
  await world.sql(
    `WITH unused AS (UPDATE oauth_records SET used_at = NULL)
    UPDATE installation SET watermark = $1, fingerprint = fingerprint || $2`,
    [backup!.watermark, HAS_SERVERS ? '' : ' of a copy'],
  );
  await until(() => world.platform.logs().includes('restored copy'));
  expect(await client.refresh(refresh_token)).toMatchObject({ error: 'invalid_grant' });
  world.owner = await world.signIn(OWNER);
  expect((await signIn(client)).status).toBe(200);
});

it('forgets unapproved clients and idle tokens after 30 days, and revokes their keys', async () => {
  const [active, idle, unapproved] = [
    await register({ client_name: 'Active' }),
    await register(),
    await register(),
  ];
  const [kept, lapsed] = [await signIn(active), await signIn(idle)];
  await world.platform.clock.advance(29 * 86_400);
  const { refresh_token } = await active.refresh(kept.refresh_token);
  await world.platform.clock.advance(2 * 86_400);
  expect(await idle.refresh(lapsed.refresh_token)).toMatchObject({ error: 'invalid_grant' });
  await world.platform.restart();
  world.owner = await world.signIn(OWNER);
  await until(async () => (await keys()).length === 1);
  expect(await keys()).toMatchObject([{ name: 'Active' }]);
  expect((await active.refresh(refresh_token)).status).toBe(200);
  expect((await signIn(idle)).status).toBe(200);
  await expect(signIn(unapproved)).rejects.toThrow('invalid_client');
}, 120_000);

it('bounds the clients that nobody has approved, and the registrations from one address', async () => {
  await world.sql(
    `
    INSERT INTO oauth_records (model, id_hash, payload, expires_at)
    SELECT 'Client', n::text, '{}', $1 FROM generate_series(1, 5000) n`,
    [new Date(world.platform.clock.now() + 86_400_000)],
  );
  expect((await signIn(await register())).status).toBe(200);
  const waiting = `SELECT count(*)::int FROM oauth_records WHERE model = 'Client' AND expires_at IS NOT NULL`;
  expect(await world.sql(waiting)).toEqual([{ count: 4_999 }]);
  const replies = await Promise.all(
    Array.from({ length: 121 }, () => world.anyone.send('POST', '/oauth/register', {})),
  );
  expect(replies.map(({ status }) => status)).toContain(429);
});
