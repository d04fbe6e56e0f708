import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { brotliDecompressSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { startStandIn } from '@tokenward/stand-in';
import { TOTP } from 'otpauth';
import { extract } from 'tar';
import { Authenticator } from '../support/authenticator.js';
import { Client } from '../support/client.js';
import { World } from '../support/installation.js';
import { startPlatform } from '../support/platform.js';
import { inRepo } from '../support/processes.js';
import { freshDatabase, HAS_SERVERS, query } from '../support/servers.js';

describe(`what 0.1.0 stored ${HAS_SERVERS ? 'in PostgreSQL' : 'in its data folder'}`, () => {
  const read = (name: string) =>
    readFileSync(inRepo(`tests/upgrade/0.1.0/${HAS_SERVERS ? 'postgresql' : 'embedded'}.${name}`));
  const stored = JSON.parse(read('json').toString());
  const { operations, password } = stored;
  const world = new World();
  const as = (token: string) => new Client(world.platform.url, token);
  const sent = (path: string) => world.standIn.requests.filter((request) => request.path === path).length;

  beforeAll(async () => {
    world.standIn = await startStandIn();
    // This stand-in did not issue the stored token.
    world.standIn.intercept({ host: 'api.cloudflare.com' }, ({ headers }) => ({
      status: headers.authorization === `Bearer ${stored.access_token}` ? 200 : 403,
    }));
    world.platform = await startPlatform(
      { ...world.standIn.env, ...stored.settings },
      {
        async prepare(folder, clock) {
          clock.set(Date.parse(stored.at));
          if (HAS_SERVERS)
            return freshDatabase((url) => query(url, brotliDecompressSync(read('sql.br')).toString()));
          mkdirSync(join(folder, 'data'));
          await pipeline(
            Readable.from([brotliDecompressSync(read('tar.br'))]),
            extract({ cwd: join(folder, 'data') }),
          );
          return undefined;
        },
      },
    );
    world.anyone = new Client(world.platform.url);
    world.owner = await world.signIn({ email: 'owner@example.com', password });
    world.agent = as(stored.keys.owner);
  });
  afterAll(() => world.close());

  it('opens as an upgrade, and not as a restore', async () => {
    expect((await world.owner.ok('GET', 'W/audit?type=workspace.restored')).items).toEqual([]);
    expect((await as(stored.tokens.login).ok('GET', '/v1/me')).operator).toBe(true);
    const account = { token: stored.tokens.invitation, email: 'new@example.com', password };
    expect((await world.anyone.ok('POST', '/v1/invitations/acceptance', account)).workspace).toBe('second');
  });

  it('has lost only the sessions of browsers, whose cookie any local program may have seen', async () => {
    expect(await as(stored.tokens.session).refusal('GET', '/v1/me')).toBe('401 unauthenticated');
  });

  it('has every ended, uncertain and waiting operation as it was', async () => {
    const live = ['queued', 'reading', 'running'];
    for (const [name, operation] of Object.entries<{ id: string }>(operations).filter(
      ([name]) => !live.includes(name),
    )) {
      const expected = JSON.parse(
        JSON.stringify(operation).replaceAll(/http:\/\/localhost:\d+/g, world.platform.url),
      );
      expect([name, await world.agent.wait(operation.id)]).toMatchObject([name, expected]);
    }
    expect((await world.agent.call('writer/unasked', { calls: [] }, { 'idempotency-key': 'once' })).id).toBe(
      operations.idempotent.id,
    );
  });

  it("sends the waiting write once it is approved, with the connection's token", async () => {
    expect((await world.owner.respond(operations.waiting, { password })).body.result).toEqual({
      replies: ['200'],
    });
    expect(world.standIn.requests.filter(({ path }) => path.endsWith('/dns_records'))).toHaveLength(1);
  });

  it('has the file, and replays the answers that were given before', async () => {
    expect((await world.agent.send('GET', `W/files/${stored.file}`)).text).toBe('from 0.1.0');
    const { answers } = (await world.owner.respond(operations.form, { password })).body.result;
    expect(answers).toEqual([
      'héllo',
      'two\n"lines" \\u0000',
      '+1 555 0100',
      'green',
      '',
      'green',
      'red',
      'text/plain',
      'from 0.1.0',
    ]);
  });

  it('has the Stored Input', async () => {
    expect(
      (await world.agent.call('writer/stored', { calls: ['GET https://api.example.com/keyed/1'] })).status,
    ).toBe('succeeded');
    expect(world.standIn.requests.findLast(({ path }) => path === '/keyed/1')!.headers['x-key']).toBe(
      'key-0123456789abcdef',
    );
  });

  it("has every credential as shared, with who gave it, and each operation as its caller's", async () => {
    const { items } = await world.owner.ok('GET', 'W/connections');
    expect(new Set(items.map(({ kind, mode, connected_by }) => `${kind} ${mode} ${connected_by}`))).toEqual(
      new Set(['integration shared owner@example.com', 'stored_input shared owner@example.com']),
    );
    const { id } = await world.owner.ok('GET', '/v1/me');
    expect(
      await world.sql('SELECT person_id, personal FROM operations WHERE id = $1', [operations.waiting.id]),
    ).toEqual([{ person_id: id, personal: false }]);
  });

  it("has each person's factors, which sign-in now asks for", async () => {
    const signIn = (email: string, proof = {}) =>
      world.anyone.send('POST', '/v1/sessions', { email, password, ...proof });
    await world.platform.clock.advance(60);
    const code = new TOTP({ secret: stored.totp }).generate({ timestamp: world.platform.clock.now() });
    expect([
      (await signIn('totp@example.com')).status,
      (await signIn('totp@example.com', { code })).status,
    ]).toEqual([403, 201]);
    const options = (await signIn('passkey@example.com')).body.passkey_options;
    const assertion = new Authenticator(stored.passkey.id, stored.passkey.key).assert(
      world.platform.url,
      options,
    );
    expect((await signIn('passkey@example.com', { assertion })).status).toBe(201);
  });

  it('finishes what was under way, and sends no claimed write again', async () => {
    await world.outlastAttempts();
    const ends = await Promise.all(
      ['queued', 'reading', 'running'].map((name) => world.agent.wait(operations[name].id)),
    );
    expect(ends.map(({ status }) => status)).toEqual(['succeeded', 'succeeded', 'uncertain']);
    expect([sent('/approved'), sent('/hang')]).toEqual([1, 0]);
    const settled = await world.owner.ok('POST', `W/operations/${operations.uncertain.id}/settlement`, {
      outcome: 'not_occurred',
    });
    expect(settled.status).toBe('failed');
  });

  it('has the keys, each with its maker if the audit log names one who is still here', async () => {
    const working = async () => {
      const names = Object.keys(stored.keys);
      const replies = await Promise.all(names.map((name) => as(stored.keys[name]).send('GET', 'W/actions')));
      return names.filter((_, index) => replies[index]!.status === 200);
    };
    expect(await working()).toEqual(['owner', 'member', 'former', 'unaudited']);
    const { items } = await world.owner.ok('GET', 'W/keys');
    expect(items.map(({ owner }: { owner: string }) => owner)).toEqual([
      'owner@example.com',
      'totp@example.com',
      null,
      null,
    ]);

    const people = (await world.owner.ok('GET', 'W/people')).items;
    await world.owner.ok(
      'DELETE',
      `W/people/${people.find(({ email }: { email: string }) => email === items[1].owner).id}`,
    );
    expect(await working()).toEqual(['owner', 'former', 'unaudited']);
  });

  it('has a sound audit chain, which holds the old head and the events that were on their way', async () => {
    const [sequence, hash] = stored.head.split(':');
    expect((await world.owner.ok('GET', `W/audit?cursor=${sequence - 1}&limit=1`)).items).toMatchObject([
      { hash },
    ]);
    expect((await world.owner.events(operations.unchained.id)).map(({ type }) => type)).toEqual([
      'operation.accepted',
      'attempt.started',
      'provider.call',
      'provider.reply',
      'operation.succeeded',
    ]);
    for (const path of ['W/audit/verify', '/v1/workspaces/second/audit/verify', '/v1/audit/verify'])
      expect((await world.owner.ok('POST', path)).ok).toBe(true);
  });
});
