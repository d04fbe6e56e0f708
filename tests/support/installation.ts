import assert from 'node:assert/strict';
import { type ConsentOptions, type ProviderName, type StandIn, startStandIn } from '@tokenward/stand-in';
import { Client, type Files, project } from './client.js';
import { type Platform, startPlatform } from './platform.js';
import { until } from './processes.js';
import { query } from './database.js';

export const OWNER = { email: 'owner@example.com', password: 'a long enough password' };
export const ZONES = 'https://api.cloudflare.com/client/v4/zones';

/** A running platform, the provider stand-in, the signed-in first owner and an agent key. */
export class World {
  standIn!: StandIn;
  platform!: Platform;
  anyone!: Client;
  owner!: Client;
  agent!: Client;

  async start(settings: Record<string, string> = {}) {
    this.standIn = await startStandIn();
    this.platform = await startPlatform({
      ...this.standIn.env,
      TOKENWARD_OWNER_EMAIL: OWNER.email,
      TOKENWARD_OWNER_PASSWORD: OWNER.password,
      ...settings,
    });
    this.anyone = new Client(this.platform.url);
    this.owner = await this.signIn(OWNER);
    this.agent = await this.owner.newKey({ rate_limit: 1_000_000 });
    await this.owner.ok('PUT', '/v1/providers/cloudflare/client', this.standIn.cloudflare.client);
  }

  async close() {
    await this.platform?.close();
    await this.standIn?.close();
  }

  async signIn(account: object) {
    return new Client(this.platform.url, (await this.anyone.ok('POST', '/v1/sessions', account)).token);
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
      `SELECT format('%I.%I', schemaname, tablename) AS name FROM pg_tables WHERE schemaname IN ('public', 'bullmq')`,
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
