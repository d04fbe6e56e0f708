import assert from 'node:assert/strict';
import { randomBytes, scryptSync } from 'node:crypto';
import { type ConsentOptions, type ProviderName, type StandIn, startStandIn } from '@tokenward/stand-in';
import { Client, type Files, project } from './client.js';
import { type Platform, type PlatformOptions, type RunningPlatform, startPlatform } from './platform.js';
import { until } from './processes.js';
import { query } from './database.js';
import { sharedPlatform } from './shared-platform.js';

export const OWNER = { email: 'owner@example.com', password: 'a long enough password' };
export const ZONES = 'https://api.cloudflare.com/client/v4/zones';

/** The stored form of OWNER's password, at a cost that takes no time. */
const salt = randomBytes(16);
const QUICK_HASH = `scrypt$16$8$1$${salt.toString('base64')}$${scryptSync(OWNER.password, salt, 32, { N: 16 }).toString('base64')}`;

/** A running platform, the provider stand-in, a workspace's signed-in owner, who is an operator, and an agent key. */
export class World<P extends RunningPlatform = Platform> {
  standIn!: StandIn;
  platform!: P;
  /** The owner's. */
  account = OWNER;
  anyone!: Client;
  owner!: Client;
  agent!: Client;
  private readonly workspaces: string[] = [];

  async start(this: World, settings: Record<string, string> = {}, options?: PlatformOptions) {
    this.standIn ??= await startStandIn();
    const owner = { TOKENWARD_OWNER_EMAIL: OWNER.email, TOKENWARD_OWNER_PASSWORD: OWNER.password };
    this.platform = await startPlatform({ ...this.standIn.env, ...owner, ...settings }, options);
    this.anyone = new Client(this.platform.url);
    await this.sql('UPDATE people SET password_hash = $1', [QUICK_HASH]);
    this.owner = await this.signIn(OWNER);
    await this.equip();
  }

  /** Takes a new owner and workspace on the shared platform. */
  async share(this: World<RunningPlatform>) {
    const platform = await sharedPlatform();
    [this.platform, this.standIn] = [platform, await startStandIn(platform.standIn)];
    this.anyone = new Client(platform.url);
    const { account, client } = await this.newAccount(true);
    [this.account, this.owner] = [account, client];
    this.owner = await this.newWorkspace();
    this.anyone = this.anyone.in(this.owner.workspace);
    await this.equip();
  }

  private async equip() {
    this.agent = await this.owner.newKey({ rate_limit: 1_000_000 });
    await this.owner.ok('PUT', '/v1/providers/cloudflare/client', this.standIn.cloudflare.client);
  }

  async close() {
    const platform: RunningPlatform | Platform | undefined = this.platform;
    if (platform && 'close' in platform) await platform.close();
    else if (platform) {
      // Or a later suite would meet their retries, their refreshes and their locks.
      for (const table of ['operations', 'connections', 'revocations'])
        await this.sql(`DELETE FROM ${table} WHERE workspace_id = ANY($1)`, [this.workspaces]);
      await this.sql('DELETE FROM guesses');
    }
    await this.standIn?.close();
  }

  async signIn(account: object) {
    const { token } = await this.anyone.ok('POST', '/v1/sessions', account);
    return new Client(this.platform.url, token, this.anyone.workspace);
  }

  /** The owner, in one more workspace. */
  async newWorkspace() {
    const id = `w-${randomBytes(4).toString('hex')}`;
    await this.owner.ok('POST', '/v1/workspaces', { id });
    this.workspaces.push(id);
    return this.owner.in(id);
  }

  /** A signed-in person who has joined by invitation. */
  async newPerson(role = 'member', by = this.owner) {
    const { account, client } = await this.newAccount(false);
    const token = (await by.ok('POST', 'W/invitations', { role })).url.split('#')[1];
    await this.anyone.ok('POST', '/v1/invitations/acceptance', { token, ...account });
    return Object.assign(client.in(by.workspace), {
      account,
      id: (await client.ok('GET', '/v1/me')).id as string,
    });
  }

  private async newAccount(operator: boolean) {
    const account = { ...OWNER, email: `p-${randomBytes(4).toString('hex')}@example.com` };
    await this.sql(
      'INSERT INTO people (id, email, password_hash, operator) VALUES (gen_random_uuid(), $1, $2, $3)',
      [account.email, QUICK_HASH, operator],
    );
    return { account, client: await this.signIn(account) };
  }

  /** Moves the clock past the end of every attempt so far, at which the sweeper and verifiers take over. */
  outlastAttempts() {
    return this.platform.clock.advance(130);
  }

  /** What the command line needs to act as this caller. It takes the workspace as an option. */
  envOf({ url, token }: Client) {
    return { TOKENWARD_URL: url, TOKENWARD_TOKEN: token };
  }

  async install(files: Files, person = this.owner) {
    const reply = await person.install(files);
    assert.equal(reply.status, 201, reply.text);
    return reply.body;
  }

  /** Goes through consent, and gives the address that the browser would end at. */
  async connect(
    assistant: string,
    { provider = 'cloudflare', ...options }: ConsentOptions & { provider?: ProviderName } = {},
    person = this.owner,
  ) {
    const { url } = await person.ok(
      'POST',
      `W/assistants/${assistant}/integrations/${provider}/authorization`,
    );
    const reply = await person.send('GET', await this.standIn[provider].consent(url, options));
    assert.equal(reply.status, 303, reply.text);
    return reply.headers.get('location');
  }

  /** Installs tests/assistants/writer and connects it with `dns.write`. */
  async installWriter() {
    await this.owner.ok('PUT', '/v1/providers/cloudflare/client', {
      ...this.standIn.cloudflare.client,
      enabled_scopes: ['dns.write'],
    });
    const installed = await this.install(await project('writer'));
    await this.connect('writer');
    return installed;
  }

  /** The call that adds a DNS record, as the writer takes it. */
  get dnsWrite() {
    return `POST ${ZONES}/${this.standIn.cloudflare.zones[0]!.id}/dns_records`;
  }

  /** The operation, once it has this status. */
  until(id: string, status: string) {
    return until(() => this.owner.wait(id).then((operation) => operation.status === status && operation));
  }

  async sql(text: string, values?: unknown[]) {
    return query(await this.platform.databaseUrl(), text, values);
  }

  /** Every row of every table, as text. */
  async dump() {
    const tables = await this.sql(
      `SELECT format('%I', tablename) AS name FROM pg_tables WHERE schemaname = 'public'`,
    );
    return JSON.stringify(
      await this.sql(tables.map(({ name }) => `SELECT t::text FROM ${name} t`).join(' UNION ALL ')),
    );
  }

  /** Runs `during` with an interceptor in place. */
  async intercepting<T>(
    match: Parameters<StandIn['intercept']>[0],
    reply: Parameters<StandIn['intercept']>[1],
    during: () => Promise<T>,
  ) {
    const restore = this.standIn.intercept(match, reply);
    try {
      return await during();
    } finally {
      restore();
    }
  }
}
