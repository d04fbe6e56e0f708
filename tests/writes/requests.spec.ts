import { createHmac } from 'node:crypto';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { sha256 } from '@tokenward/schemas';
import { TOTP } from 'otpauth';
import { Client, project } from '../support/client.js';
import { withPython } from '../support/needs.js';
import { inRepo } from '../support/processes.js';
import { atTerminal, useFolders, withTerminal } from '../support/terminal.js';
import { OWNER, useWorld, ZONES } from '../support/world.js';

const world = useWorld();
const { password } = OWNER;
const call = (action: string, ...calls: string[]) => world.agent.call(`writer/${action}`, { calls });
const writes = () => world.standIn.cloudflare.writes.length;
const upload = async (client = world.agent) =>
  (
    await client.ok('POST', 'W/files?name=note.png', Buffer.from('{"plain": "text"}'), {
      'content-type': 'application/json',
    })
  ).id;

beforeAll(async () => void (await world.installWriter()));

describe('the DNS gate', () => {
  it('stays shut for the scope alone, a plain approval, or a declaration that was skipped', async () => {
    const before = world.standIn.requests.length;
    const approved = (await world.owner.respond(await call('approved', world.dnsWrite), { value: true }))
      .body;
    for (const operation of [
      await call('unasked', world.dnsWrite),
      await call('skipped', world.dnsWrite),
      approved,
    ]) {
      expect(operation.result).toEqual({ replies: ['refused'] });
    }
    expect(world.standIn.requests).toHaveLength(before);
  });

  it('opens once for three right passwords sent together', async () => {
    const waiting = await call('password', world.dnsWrite);
    expect(waiting.request).toMatchObject({
      kind: 'auth:password',
      title: 'Go ahead?',
      input: { calls: [world.dnsWrite] },
      hosts: ['api.cloudflare.com', 'api.example.com'],
      url: `${world.platform.url}/w/${world.owner.workspace}/operations/${waiting.id}`,
    });
    const replies = await Promise.all([1, 2, 3].map(() => world.owner.respond(waiting, { password })));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 409, 409]);
    expect((await world.agent.wait(waiting.id)).result).toEqual({ replies: ['200'] });
    expect(writes()).toBe(1);
    expect(await world.dump()).not.toContain(password);

    const events = await world.owner.events(waiting.id);
    expect(events.find(({ type }) => type === 'provider.call')!.details).toMatchObject({
      assistant: 'writer',
      action: 'password',
      method: 'POST',
      actor_name: 'Test agent',
      approved_by: world.account.email,
      approved: 'Go ahead? It makes the calls in its input.',
      body_sha256: sha256(world.standIn.requests.at(-1)!.body),
    });
  });
});

describe('a request', () => {
  it('is answered by no agent key, stored token or other workspace', async () => {
    const waiting = await call('approved');
    const stored = await world.signIn({ ...world.account, stored: true });
    const statuses = [];
    for (const client of [world.agent, stored, await world.newWorkspace()])
      statuses.push((await client.respond(waiting, { value: true })).status);
    expect(statuses).toEqual([403, 403, 404]);
    for (const path of ['/v1/me/totp', '/v1/workspaces', 'W/invitations'])
      expect(await stored.refusal('POST', path)).toBe('403 forbidden');
    expect((await world.agent.wait(waiting.id)).status).toBe('waiting');
  });

  it('takes only its own fingerprint and its own kind of answer', async () => {
    const waiting = await call('password');
    expect((await world.owner.respond(waiting, { fingerprint: '0'.repeat(64), password })).body.code).toBe(
      'not_waiting',
    );
    for (const answer of [{ value: true }, {}, { password, value: true }])
      expect((await world.owner.respond(waiting, answer)).status).toBe(422);
    expect((await world.owner.respond(await call('approved'), { value: false })).status).toBe(422);
  });

  it('ends the operation when it is denied or has expired', async () => {
    const [denied, late] = [await call('password', world.dnsWrite), await call('password', world.dnsWrite)];
    expect((await world.owner.respond(denied, { deny: true })).body).toMatchObject({
      status: 'denied',
      attempts: 1,
    });
    await world.platform.clock.advance(300);
    for (const operation of [denied, late])
      expect((await world.owner.respond(operation, { password })).status).toBe(409);
    await world.until(late.id, 'expired');
    expect(writes()).toBe(1);
  });

  it('is audited only as it was really answered, when Approve and Deny race', async () => {
    for (let round = 0; round < 6; round++) {
      const waiting = await call('approved');
      const answers = [{ value: true }, { deny: true }];
      const [approval] = await Promise.all(
        (round % 2 ? answers.toReversed() : answers).map((answer) => world.owner.respond(waiting, answer)),
      ).then((replies) => (round % 2 ? replies.toReversed() : replies));
      const told = (await world.owner.events(waiting.id))
        .map(({ type }) => type)
        .filter((type) => /answered|denied/.test(type));
      expect(told).toEqual([approval!.status === 200 ? 'request.answered' : 'operation.denied']);
    }
  });
});

async function fillsTheForm(assistant: string) {
  let operation = await world.agent.call(`${assistant}/form`, { document: await upload() });
  for (const [kind, wrong, right] of [
    ['text', 'too long', 'héllo'],
    ['textarea', '', 'two\nlines'],
    ['phone', 'call me', '+1 555 0100'],
    ['select', 'blue', 'green'],
    ['choice', ['red'], ''],
    ['choices', ['red', 'red'], ['green', 'red']],
  ]) {
    expect(operation.request.kind).toBe(`input:${kind}`);
    expect((await world.owner.respond(operation, { value: wrong })).status).toBe(422);
    operation = (await world.owner.respond(operation, { value: right })).body;
  }
  expect(operation).toMatchObject({
    request: { title: 'Read 17 bytes?' },
    file: { name: 'note.png', media_type: 'text/plain' },
  });
  const { answers } = (await world.owner.respond(operation, { password })).body.result;
  expect(answers).toEqual([
    'héllo',
    'two\nlines',
    '+1 555 0100',
    'green',
    '',
    'green',
    'red',
    'text/plain',
    '{"plain": "text"}',
  ]);
}

describe('inputs and files', () => {
  it('are validated and replayed, with the bytes after the authorization', () => fillsTheForm('writer'));

  withPython('in Python', () => {
    it('are the same', async () => {
      await world.install(await project('writer-python'));
      await fillsTheForm('writer-python');
    });
  });

  it('withhold the bytes before the authorization', async () => {
    expect((await world.agent.call('writer/peek', { document: await upload() })).error.message).toContain(
      'FileContentWithheldError',
    );
  });

  it("refuse another key's file, an expired one, and one over 8 MiB", async () => {
    const [foreign, expired] = [await upload(await world.owner.newKey()), await upload()];
    await world.sql(`UPDATE files SET expires_at = '2000-01-01' WHERE id = $1`, [expired]);
    for (const document of [foreign, expired]) {
      expect(
        await world.agent.refusal('POST', 'W/operations', {
          assistant: 'writer',
          action: 'peek',
          input: { document },
        }),
      ).toBe('422 invalid_input');
    }
    expect(await world.agent.refusal('POST', 'W/files?name=big', Buffer.alloc((8 << 20) + 1))).toBe(
      '413 too_large',
    );
  });
});

describe('a Stored Input', () => {
  const [KEY, SECRET] = ['key-0123456789abcdef', 'secret-0123456789abcdef'];
  const KEYED = 'GET https://api.example.com/keyed/1';

  it('is asked for once, sealed, and placed by header and HMAC on its own routes', async () => {
    const first = await call('stored', KEYED);
    expect(first.request).toMatchObject({
      kind: 'input:password',
      destination: { id: 'api-key', host: 'api.example.com' },
    });
    expect((await world.owner.respond(first, { value: 'a\r\nX-Evil: 1' })).status).toBe(422);
    const second = (await world.owner.respond(first, { value: KEY })).body;
    expect((await world.owner.respond(second, { value: SECRET })).body.result).toEqual({ replies: ['200'] });
    const { headers, query } = world.standIn.requests.at(-1)!;
    expect([headers['x-key'], query.get('proof')]).toEqual([
      KEY,
      createHmac('sha256', SECRET).update(KEY).digest('hex'),
    ]);

    expect(
      (await call('stored', 'GET https://api.example.com/elsewhere', `GET ${ZONES}`)).result.replies[0],
    ).toBe('refused');
    expect(world.standIn.requests.at(-1)!.headers['x-key']).toBeUndefined();
  });

  it('lets a read-only Action search with a POST, which the review shows, and send no other write', async () => {
    const files = await project('writer', {
      'actions/stored.ts': (text) => text.replace('description:', "effect: 'read_only', description:"),
    });
    // As a mutating Action it had a plan, so this version too asks for more.
    const installConfirmed = async (version: typeof files) => {
      const { assistant, confirmation } = (await world.owner.install(version)).body.review;
      await world.owner.ok('PUT', 'W/assistants/writer', { digest: assistant.digest, confirmation });
    };
    await installConfirmed(files);
    const before = world.standIn.requests.length;
    const { result } = await call(
      'stored',
      ...['POST', 'PUT', 'PATCH', 'DELETE'].map((method) => KEYED.replace('GET', method)),
    );
    expect([result.replies, world.standIn.requests.length]).toEqual([
      ['200', 'refused', 'refused', 'refused'],
      before + 1,
    ]);
    expect((await world.owner.ok('GET', 'W/actions')).items).toContainEqual(
      expect.objectContaining({ id: 'stored', unchecked_post: true }),
    );
    await installConfirmed(await project('writer'));
  });

  it('is covered by the echo check, and is in no reply, log or table', async () => {
    // The second call does not carry it.
    for (const target of [KEYED, `GET ${ZONES}`]) {
      const echoed = await world.intercepting(
        { method: 'GET' },
        () => ({ status: 200, body: KEY.toUpperCase() }),
        () => call('stored', target),
      );
      expect(echoed.error.message).toContain('echoed a credential');
    }
    const seen = [await world.dump(), world.platform.logs(), ...Client.replies].join();
    for (const secret of [KEY, SECRET]) expect(seen).not.toContain(secret);
  });

  it('is cleared when the provider refuses it, or by a person', async () => {
    const held = async () =>
      (await world.owner.ok('GET', 'W/assistants/writer')).stored_inputs.map(
        ({ held }: { held: boolean }) => held,
      );
    const rejected = await world.intercepting(
      { path: /keyed/ },
      () => ({ status: 401 }),
      async () =>
        (await world.owner.respond(await call('stored', KEYED.replace('GET', 'POST')), { value: true })).body,
    );
    expect([rejected.status, rejected.error.code, await held()]).toEqual([
      'failed',
      'stored_input_rejected',
      [false, true],
    ]);
    await world.owner.ok('DELETE', 'W/assistants/writer/stored-inputs/app-secret');
    expect(await held()).toEqual([false, false]);
    expect((await call('stored', KEYED)).status).toBe('waiting');
  });
});

withTerminal('at a terminal', () => {
  const folderOf = useFolders();

  it('`invoke` takes the password and writes', async () => {
    const env = {
      TOKENWARD_URL: world.platform.url,
      TOKENWARD_TOKEN: (await world.signIn({ ...world.account, stored: true })).token,
    };
    const input = JSON.stringify({ calls: [world.dnsWrite] });
    const { code, screen } = await atTerminal(
      ['invoke', 'writer', 'password', '--input', input, '--workspace', world.owner.workspace],
      env,
      [
        ['Allow this?', 'y'],
        ['Password for', `${password}\r`],
      ],
    );
    expect([code, writes()]).toEqual([0, 2]);
    expect(screen).toContain('May reach: api.cloudflare.com');
    expect(screen).not.toContain(password);
  });

  it('`run` asks every kind of input, and reads the file', async () => {
    const file = join(folderOf({ 'note.txt': 'from disk' }), 'note.txt');
    const keys = ['hi\r', 'long\t\r', '555\r', '\r', '\x1b[B\r', ' \r'].map((typed): [string, string] => [
      '◆  Go ahead?',
      typed,
    ]);
    const { code, screen } = await atTerminal(
      ['run', 'form', '--dir', inRepo('tests/assistants/writer'), '--file', file],
      {},
      [...keys, ['Allow this?', 'y']],
    );
    expect([code, JSON.parse(screen.slice(screen.lastIndexOf('{'))).answers]).toEqual([
      0,
      ['hi', 'long', '555', 'red', 'green', 'red', 'text/plain', 'from disk'],
    ]);
  });
});

describe('a factor', () => {
  it('that is not enrolled never falls back to the password', async () => {
    const [totp, passkey] = [await call('totp'), await call('passkey')];
    for (const waiting of [totp, passkey])
      expect((await world.owner.respond(waiting, { password })).status).toBe(422);
    expect((await world.owner.respond(totp, { code: '123456' })).body.code).toBe('factor_not_enrolled');
    expect((await world.owner.respond(passkey, { assertion: {} })).body.code).toBe('factor_not_enrolled');
  });

  it('is enrolled with the password, and a TOTP code then works once', async () => {
    expect(await world.owner.refusal('POST', '/v1/me/totp', { password: 'wrong' })).toBe('403 wrong_factor');
    const { secret } = await world.owner.ok('POST', '/v1/me/totp', { password });
    const totp = new TOTP({ secret });
    const [first, next] = [0, 30_000].map((ms) =>
      totp.generate({ timestamp: world.platform.clock.now() + ms }),
    );
    await world.owner.ok('POST', '/v1/me/totp/confirmation', { code: first });

    const waiting = [await call('totp'), await call('totp')];
    expect((await world.owner.respond(waiting[0], { code: first })).status).toBe(403);
    const replies = await Promise.all(
      waiting.map((operation) => world.owner.respond(operation, { code: next })),
    );
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 403]);
    expect(await world.dump()).not.toContain(secret);
  });

  it('that is wrong leaves the operation waiting, is audited, and is rate-limited', async () => {
    await world.sql('DELETE FROM guesses');
    const waiting = await call('password', world.dnsWrite);
    const before = writes();
    for (let tries = 0; tries < 5; tries++)
      expect((await world.owner.respond(waiting, { password: 'wrong' })).body.code).toBe('wrong_factor');
    expect((await world.owner.respond(waiting, { password })).status).toBe(429);
    expect(
      (await world.owner.events(waiting.id)).filter(({ type }) => type === 'factor.refused'),
    ).toHaveLength(5);
    expect([(await world.agent.wait(waiting.id)).status, writes()]).toEqual(['waiting', before]);
  });
});
