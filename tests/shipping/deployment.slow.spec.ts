import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { type StandIn, startStandIn } from '@tokenward/stand-in';
import { generateKeys } from '../../apps/cli/src/up/keys.js';
import { workspaces } from '../../scripts/workspaces.js';
import { Client } from '../support/client.js';
import { OWNER } from '../support/installation.js';
import { onServers } from '../support/servers.js';
import { APPS, service } from './compose.js';
import { Deployment } from './deployment.js';

onServers("the pruned apps, with the compose file's settings", () => {
  let standIn: StandIn;
  let deployment: Deployment;
  const keys = () => readFileSync(join(deployment.volume('keys'), 'keys.json'), 'utf8');

  beforeAll(async () => {
    standIn = await startStandIn();
    deployment = new Deployment({
      ...standIn.env,
      TOKENWARD_OWNER_EMAIL: OWNER.email,
      TOKENWARD_OWNER_PASSWORD: OWNER.password,
    });
    await deployment.start();
  }, 600_000);
  afterAll(async () => {
    await deployment?.close();
    await standIn?.close();
  });

  it('carry a call to the provider with three Teams, and again after two of them stop', async () => {
    const teams = await Promise.all([1, 2, 3].map(() => deployment.add('team')));
    const anyone = new Client(deployment.url);
    const owner = new Client(deployment.url, (await anyone.ok('POST', '/v1/sessions', OWNER)).token);
    await owner.ok('PUT', '/v1/providers/cloudflare/client', {
      ...standIn.cloudflare.client,
      enabled_scopes: ['dns.write'],
    });
    const { id } = await owner.ok('POST', 'W/assistants?bundled=cloudflare');
    const { url } = await owner.ok('POST', `W/assistants/${id}/integrations/cloudflare/authorization`);
    await owner.ok('GET', await standIn.cloudflare.consent(url));
    const agent = await owner.newKey();
    const zones = async () =>
      JSON.stringify((await agent.call(`${id}/list-zones`, { filter: {}, page: 1 })).result);

    expect(await zones()).toContain(standIn.cloudflare.zones[0]!.id);
    expect(await Promise.all(teams.slice(1).map((team) => team.stop()))).toEqual([0, 0]);
    expect(await zones()).toContain(standIn.cloudflare.zones[0]!.id);
  }, 120_000);

  it("serve the console's build", async () => {
    const anyone = new Client(deployment.url);
    const [script] = /\/assets\/[^"]+\.js/.exec((await anyone.send('GET', '/')).text)!;
    expect((await anyone.send('GET', script)).status).toBe(200);
  });

  it('hold no code for what they may not do', () => {
    const held = (app: string) => workspaces(deployment.image(app)).map(({ name }) => name.split('/')[1]);
    expect(held('team')).toContain('sandbox');
    expect(held('team')).not.toContain('database');
    expect([...held('controller'), ...held('oauth-broker')]).not.toContain('sandbox');
    expect(APPS.flatMap(held)).not.toContain('stand-in');
  });

  it.each(APPS)("find in %s's volume only the secrets that its settings name", (app) => {
    const named = Object.keys(service(app).environment!).flatMap((name) => /.*(?=_FILE$)/.exec(name) ?? []);
    expect(readdirSync(deployment.volume(`${app}-secrets`)).sort()).toEqual(named.sort());
  });

  it('get every key that `up` would make, and keep them at the next start', async () => {
    const first = keys();
    expect(Object.keys(JSON.parse(first))).toEqual(expect.arrayContaining(Object.keys(generateKeys())));
    await deployment.makeSecrets();
    expect(keys()).toBe(first);
  });

  it('keep the old vault key beside a new one until they are told to forget it', async () => {
    const held = () =>
      ['TOKENWARD_VAULT_KEY', 'TOKENWARD_VAULT_PREVIOUS_KEY'].map((name) =>
        readFileSync(join(deployment.volume('oauth-broker-secrets'), name), 'utf8'),
      );
    const [old] = held();
    await deployment.makeSecrets('--new-vault-key');
    const [fresh, previous] = held();
    expect(previous).toBe(old);
    expect(fresh).not.toBe(old);
    await expect(deployment.makeSecrets('--new-vault-key')).rejects.toThrow('A rotation is under way');
    await deployment.makeSecrets('--forget-previous-vault-key');
    expect(held()).toEqual([fresh, '']);
  });
});
