import { randomBytes, randomUUID } from 'node:crypto';
import type { AttemptGrant, AuditEvent, Grant } from '@tokenward/contracts';
import { generateGrantKeys, readPrivateKey } from '@tokenward/signing';
import { type Interceptor, type Match, type ProviderName, startStandIn } from '@tokenward/stand-in';
import { freshDatabase, query, roleUrl } from '../support/servers.js';
import { type BrokerProcess, spawnBroker } from './process.js';

export const PERSON = { id: randomUUID(), name: 'person@example.com' };
export const BY_PERSON = { actor: PERSON.id, actor_name: PERSON.name };
export const SCOPES = ['zone.read', 'offline_access'];
export const TOKEN_ENDPOINT = { path: '/oauth2/token' };

export type World = Awaited<ReturnType<typeof startWorld>>;
export type Integration = ReturnType<World['integration']>;

export interface Answer {
  status: number;
  body: { [member: string]: unknown; url: string; access_token: string; generation: number };
}

export function refusal(status: number, code: string) {
  return { status, body: { code } };
}

export function jsonReply(status: number, body: unknown) {
  return { status, headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
}

/** Changes members of the provider's real reply. `undefined` removes one. */
export function amend(changes: object): Interceptor {
  return async (_request, next) => {
    const reply = await next();
    return jsonReply(reply.status, { ...JSON.parse(String(reply.body)), ...changes });
  };
}

/** A broker process with its database and provider. The test plays the Controller and Team. */
export async function startWorld(settings: NodeJS.ProcessEnv = {}) {
  const [database, standIn] = await Promise.all([freshDatabase(), startStandIn()]);
  const keys = generateGrantKeys();
  const secrets = { team: randomBytes(32).toString('hex'), controller: randomBytes(32).toString('hex') };
  const env = {
    ...standIn.env,
    ...settings,
    DATABASE_URL: roleUrl(database.url, 'broker'),
    TOKENWARD_VAULT_KEY: randomBytes(32).toString('base64'),
    TOKENWARD_GRANT_PUBLIC_KEY: keys.publicKey,
    TOKENWARD_TEAM_BROKER_SECRET: secrets.team,
    TOKENWARD_CONTROLLER_BROKER_SECRET: secrets.controller,
  };

  const output: string[] = [];
  const sql = (text: string, values?: unknown[]) => query(database.url, text, values);
  await sql(`INSERT INTO people (id, email, password_hash) VALUES ($1, $2, '')`, [PERSON.id, PERSON.name]);

  const brokers: BrokerProcess[] = [];
  async function addBroker(): Promise<BrokerProcess> {
    const broker = await spawnBroker(env, (text) => output.push(text));
    brokers.push(broker);
    return broker;
  }
  const first = await addBroker();

  const refusals: unknown[] = [];
  async function post(
    path: string,
    body: object,
    options: { broker?: BrokerProcess; secret?: string } = {},
  ): Promise<Answer> {
    const { broker = first, secret = path.startsWith('/team/') ? secrets.team : secrets.controller } =
      options;
    const response = await fetch(broker.url + path, {
      method: 'POST',
      headers: { authorization: `Bearer ${secret}`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
    const answer = { status: response.status, body: (await response.json()) as Answer['body'] };
    if (!response.ok) refusals.push(answer.body);
    return answer;
  }

  const putClient = (changes: object = {}, provider: ProviderName = 'cloudflare') =>
    post('/controller/clients/put', { provider, ...standIn[provider].client, actor: PERSON, ...changes });

  /** One Assistant's use of a provider, in a workspace of its own. */
  function integration(provider: ProviderName = 'cloudflare') {
    const key = { workspace_id: `w-${randomUUID()}`, assistant: 'zones', owner_id: '', provider };
    const row = async () =>
      (await sql('SELECT * FROM connections WHERE workspace_id = $1', [key.workspace_id]))[0];
    const begin = async (scopes = SCOPES, whole = true) => {
      await sql(
        `WITH made AS (INSERT INTO workspaces (id, name) VALUES ($1, '') ON CONFLICT DO NOTHING RETURNING id),
           packed AS (INSERT INTO packages (workspace_id, digest, archive) SELECT id, 'digest', '' FROM made),
           installed AS (INSERT INTO assistants (workspace_id, id, digest) SELECT id, 'zones', 'digest' FROM made)
         INSERT INTO memberships (workspace_id, person_id, role) SELECT id, $2, 'owner' FROM made`,
        [key.workspace_id, PERSON.id],
      );
      return post('/controller/consents/begin', {
        ...key,
        digest: 'digest',
        scopes,
        whole,
        person_id: PERSON.id,
        redirect_uri: 'http://localhost:7400/oauth/callback',
      });
    };
    const callback = async (scopes = SCOPES, choice = {}) =>
      new URL(await standIn[provider].consent((await begin(scopes)).body.url, choice)).search;
    const complete = (query: string, actor = PERSON) =>
      post('/controller/consents/complete', { actor, query });

    async function grant(changes: Partial<Grant> = {}, privateKey = keys.privateKey): Promise<string> {
      const attempt: AttemptGrant = {
        purpose: 'attempt',
        workspace_id: key.workspace_id,
        caller_id: PERSON.id,
        assistant: key.assistant,
        digest: 'digest',
        action: 'list-zones',
        operation_id: randomUUID(),
        attempt: 1,
        invocation_digest: 'digest',
        connections: { [provider]: (await row()).id },
        stored_inputs: {},
        authorization: null,
        time_limit_ms: 60_000,
        exp: Math.floor(Date.now() / 1000) + 300,
      };
      return readPrivateKey(privateKey).sign({ ...attempt, ...changes } as Grant);
    }

    const set = (columns: string) =>
      sql(`UPDATE connections SET ${columns} WHERE workspace_id = $1`, [key.workspace_id]);
    return {
      key,
      row,
      set,
      begin,
      callback,
      complete,
      grant,
      connect: async (scopes = SCOPES, choice = {}) => complete(await callback(scopes, choice)),
      revoke: (actor = PERSON) => post('/controller/connections/revoke', { ...key, actor }),
      token: async ({
        broker,
        ...body
      }: { grant?: string; dead_generation?: number; broker?: BrokerProcess } = {}) =>
        post(
          '/team/token',
          { provider: key.provider, ...body, grant: body.grant ?? (await grant()) },
          { broker },
        ),
      revocations: () => sql('SELECT * FROM revocations WHERE workspace_id = $1', [key.workspace_id]),
      check: () =>
        set(`check_at = '2000-01-01'`).then(() =>
          post('/controller/connections/check', {
            workspace_id: key.workspace_id,
            assistant: key.assistant,
            owner_id: '',
          }),
        ),
      expire: () => set(`expires_at = '2000-01-01', refresh_at = '2000-01-01'`),
      /** From the outbox, with no waiting: it has committed with its change. */
      async event(type: string): Promise<AuditEvent> {
        const [event] = await sql(
          'SELECT details::json FROM outbox WHERE workspace_id = $1 AND type = $2 ORDER BY position',
          [key.workspace_id, type],
        );
        return event;
      },
    };
  }

  /** The secrets that can be read in the database, the log, an audit event or a refusal. */
  async function leaks(candidates = standIn.cloudflare.secrets()): Promise<string[]> {
    const tables = await Promise.all(
      ['oauth_clients', 'retired_clients', 'consents', 'connections', 'revocations', 'outbox'].map((table) =>
        sql(`SELECT * FROM ${table}`),
      ),
    );
    const everything = JSON.stringify([tables, output.join(''), refusals]);
    return candidates.filter((secret) =>
      (['utf8', 'base64url', 'hex'] as const).some((form) =>
        everything.includes(Buffer.from(secret).toString(form)),
      ),
    );
  }

  const interceptions: (() => void)[] = [];
  return {
    env,
    secrets,
    standIn,
    output,
    first,
    addBroker,
    post,
    putClient,
    sql,
    integration,
    leaks,
    /** Lasts until it is removed or the world is reset. */
    intercept(interceptor: Interceptor, match: Match = TOKEN_ENDPOINT): () => void {
      const remove = standIn.intercept(match, interceptor);
      interceptions.push(remove);
      return remove;
    },
    async reset() {
      for (const remove of interceptions.splice(0)) remove();
      // Or the broker's own work on them would reach the provider during a later test.
      await sql('DELETE FROM connections; DELETE FROM revocations');
      Object.assign(standIn.cloudflare, { accessTokenSeconds: 3600, refreshes: 0, revocations: 0 });
      standIn.requests.length = 0;
      await putClient();
    },
    async close() {
      await Promise.all(brokers.map((broker) => broker.stop()));
      await Promise.all([standIn.close(), database.close()]);
    },
  };
}
