import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, it } from '@jest/globals';
import type { StandInRequest } from '@tokenward/stand-in';
import { project } from '../support/client.js';
import { withPython } from '../support/needs.js';
import { gate } from '../support/processes.js';
import { useWorld } from '../support/world.js';
import { API, json, post, usePlanner } from './planner.js';

const world = useWorld();
const { run, approve, written, records } = usePlanner(world);
const EXAMPLE = { host: 'api.example.com' };
const states = ({ writes }: { writes: { state: string }[] }) => writes.map(({ state }) => state);
const reads = () => world.standIn.requests.filter(({ method }) => method === 'GET').map(({ path }) => path);

function inEachLanguage(action: string) {
  it('holds every write, and then sends those very bytes once, without reading again', async () => {
    const program = [
      { call: `GET ${API}/list` },
      { describe: 'Tidies up.' },
      { times: 3, do: [post('things', { n: '$i', at: '$now', r: '$random' })] },
    ];
    const waiting = await run(program, action);
    expect(waiting).toMatchObject({
      status: 'waiting',
      write_counts: { held: 3, sent: 0 },
      request: { kind: 'approval', more_may_follow: false, note: 'Tidies up.' },
    });
    expect([waiting.result, written()]).toEqual([undefined, []]);

    await world.platform.clock.advance(7_200);
    const done = (await world.owner.respond(waiting, { value: true })).body;
    expect(done).toMatchObject({
      status: 'succeeded',
      write_counts: { held: 0, sent: 3 },
      result: { replies: Array(4).fill('200') },
    });
    expect(written()).toEqual(
      waiting.request.writes.map(({ body }: { body: string }) => `POST /things ${body}`),
    );
    expect(reads()).toEqual(['/list']);
    expect(done.writes[0]).toMatchObject({
      state: 'sent',
      status: 200,
      approved_by: { person: world.account.email },
    });
    expect(await world.sql('SELECT name FROM operation_records WHERE operation_id = $1', [done.id])).toEqual(
      [],
    );
  });

  it('asks for a write that needs an earlier reply in its turn, and never sends the earlier one again', async () => {
    const first = await run([post('things'), post('things/$id/parts')], action);
    expect(first.request).toMatchObject({ writes: [{ url: `${API}/things` }], more_may_follow: true });
    const second = await world.intercepting(
      EXAMPLE,
      () => json(201, { id: 7 }),
      () => approve(first),
    );
    expect(second.request).toMatchObject({
      writes: [{ url: `${API}/things/7/parts` }],
      more_may_follow: false,
    });
    expect((await approve(second)).result.replies).toEqual(['201', '200']);
    expect(written()).toEqual(['POST /things', 'POST /things/7/parts']);
  });

  it('sends 8 reads at a time', async () => {
    const [eight, seen] = [gate(), { now: 0, most: 0 }];
    const slow = async () => {
      seen.most = Math.max(seen.most, ++seen.now);
      if (seen.now === 8) setTimeout(eight.open, 50);
      await eight.opened;
      seen.now--;
      return json(200, {});
    };
    const all = Array.from({ length: 20 }, (_, n) => [{ call: `GET ${API}/${n}` }]);
    const { result } = await world.intercepting(EXAMPLE, slow, () => run([{ all }], action));
    expect([result.replies.length, seen.most]).toEqual([20, 8]);
  });

  it('asks a question with data in it after a read, and may hand back a file', async () => {
    let id = 0;
    const asked = await world.intercepting(
      EXAMPLE,
      () => json(200, { id: ++id }),
      () => run([{ call: `GET ${API}/list` }, { ask: 'Which <b>one</b>?' }, { file: 'Grüße' }], action),
    );
    expect(asked.request).toMatchObject({
      title: 'Which <b>one</b>?',
      untranslated: true,
      options: [{ value: 'id 1' }],
    });
    const { result, result_files } = (await world.owner.respond(asked, { value: 'id 1' })).body;
    expect([result.replies, reads()]).toEqual([['200', 'id 1'], ['/list']]);
    expect(result_files).toMatchObject([{ id: result.files[0], name: 'made.txt', media_type: 'text/plain' }]);
    expect((await world.agent.send('GET', `W/files/${result.files[0]}`)).text).toBe('Grüße');
  });
}

describe('a TypeScript Action', () => inEachLanguage('planner/run'));
withPython('a Python Action', () => {
  beforeAll(async () => void (await world.install(await project('planner-python'))));
  inEachLanguage('planner-python/run');
});

describe('planning', () => {
  it.each([
    ['throws', { raise: true }],
    ['sleeps', { sleep: 1 }],
    ['asks', { ask: 'Sure?' }],
    ['repeats a read', { call: `GET ${API}/list` }],
    ['reads a held URL', { call: `GET ${API}/one` }],
  ])('ends when the Action %s, and says that more may follow', async (_, step) => {
    const { request } = await run([{ call: `GET ${API}/list` }, post('one'), step, post('two')]);
    expect(request).toMatchObject({ writes: [{ url: `${API}/one` }], more_may_follow: true });
    expect(reads()).toEqual(['/list']);
  });

  it('ends at the limit of calls, which fails an attempt that has held nothing', async () => {
    const { request } = await run([{ times: 250, do: [post('things/$i')] }]);
    expect([request.writes.length, request.more_may_follow]).toEqual([200, true]);
    expect(
      (await run([{ times: 201, do: [{ call: 'GET https://elsewhere.example.com/' }] }])).error.code,
    ).toBe('limit_reached');
  });

  it("refuses a read_only Action's writes with the reason, and sends its declared reads and GraphQL queries", async () => {
    const program = [
      post('things'),
      post('search'),
      post('graphql', { query: '{ a }' }),
      post('graphql', { query: 'mutation { a }' }),
    ];
    const refused = expect.stringMatching(/^refused: A read_only Action.*network\.reads/);
    expect((await run(program, 'planner/read')).result.replies).toEqual([refused, '200', '200', refused]);
  });

  it('repeats a read after its Retry-After', async () => {
    const busy = () => json(reads().length < 3 ? 429 : 200, {}, { 'retry-after': '0' });
    expect(
      (await world.intercepting(EXAMPLE, busy, () => run([{ call: `GET ${API}/list` }]))).result.replies,
    ).toEqual(['200']);
    expect(reads()).toHaveLength(3);
  });

  it('holds and sends a body of 16 MiB, and refuses one byte more', async () => {
    const source = String((await project('planner'))['actions/run.ts']).replace(
      'perform(input, ctx)',
      `({ replies: [String((await ctx.fetch('POST', '${API}/big', { body: new Uint8Array(Number(input.program)) })).status)] })`,
    );
    const files = await project('planner', {
      'shimpz.toml': (text) => text.replace('"planner"', '"big"'),
      'actions/run.ts': source,
    });
    await world.install(files);
    const waiting = await world.agent.call('big/run', { program: String(2 ** 24) });
    expect(waiting.request.writes).toMatchObject([
      { bytes: 2 ** 24, digest: expect.stringMatching(/^080acf35/) },
    ]);
    expect((await approve(waiting)).status).toBe('succeeded');
    expect(world.standIn.requests.map(({ body }) => body.length)).toEqual([2 ** 24]);
    expect((await world.agent.call('big/run', { program: String(2 ** 24 + 1) })).error.message).toContain(
      'at most 16777216 bytes',
    );
  });
});

describe('a person', () => {
  it('may leave writes out, which are answered 403', async () => {
    const waiting = await run([post('a'), post('a'), post('b')]);
    expect((await approve(waiting, { skip: ['9.9'] })).code).toBe('invalid_request');
    const done = await approve(waiting, { skip: [waiting.request.writes[0].id] });
    expect([states(done), done.result.replies, written()]).toEqual([
      ['skipped', 'sent', 'sent'],
      ['403', '200', '200'],
      ['POST /a', 'POST /b'],
    ]);
  });

  it('may deny with a reason, which the agent gets', async () => {
    const waiting = await run([post('a')]);
    await world.owner.respond(waiting, { deny: true, reason: 'Not on a Friday.' });
    expect(await world.agent.wait(waiting.id)).toMatchObject({
      status: 'denied',
      error: { message: 'A person said no: Not on a Friday.' },
      write_counts: { not_reached: 1, sent: 0 },
    });
  });

  it('gives the strongest factor that a held route names, and is shown the account', async () => {
    const waiting = await run(
      [post('a'), { call: `POST ${records()}`, body: '{"type":"A","name":"a.example.com"}' }],
      'planner/dns',
    );
    expect(waiting.request).toMatchObject({
      kind: 'auth:password',
      accounts: [{ name: 'Cloudflare', connected_by: world.account.email }],
      writes: [
        { title: 'Send a request to api.example.com/a' },
        { title: 'Create the A record a.example.com' },
      ],
    });
    expect((await world.owner.respond(waiting, { value: true })).status).toBe(422);
    expect((await world.agent.respond(waiting, { value: true })).status).toBe(403);
    expect(written()).toEqual([]);
  });

  it('has a day to answer', async () => {
    const { id } = await run([post('a')]);
    await world.platform.clock.advance(86_000);
    expect((await world.agent.wait(id)).status).toBe('waiting');
    await world.platform.clock.advance(500);
    expect(states(await world.until(id, 'expired'))).toEqual(['not_reached']);
  });
});

describe('applying', () => {
  it('holds whatever differs from the next approved write, and voids the rest', async () => {
    const program = [
      post('a'),
      { if: 'real' as const, do: [post('c'), post('b')], else: [post('b'), post('c')] },
    ];
    const first = await run(program);
    const second = await world.intercepting(
      EXAMPLE,
      () => json(200, { id: 1 }),
      () => approve(first),
    );
    expect(second).toMatchObject({
      request: { again: 'diverged', writes: [{ url: `${API}/c` }, { url: `${API}/b` }] },
      write_counts: { sent: 1, held: 2, not_reached: 0 },
    });
    expect((await approve(first)).code).toBe('not_waiting');
    expect((await world.owner.respond(second, { deny: true })).body).toMatchObject({
      status: 'partial',
      error: { code: 'denied' },
    });
    expect(written()).toEqual(['POST /a']);
  });

  it('shows present values, and holds a write again if they change, but not for others', async () => {
    const record = world.standIn.cloudflare.records[0]!;
    const first = await run(
      [{ call: `PATCH ${records()}/${record.id}`, body: '{"content":"192.0.2.50"}' }],
      'planner/dns',
    );
    expect(first.request.writes).toMatchObject([
      { title: 'Change the A record example.com', before: { content: record.content } },
    ]);
    record.content = '192.0.2.99';
    const second = await approve(first);
    expect([second.request.again, second.request.writes[0].before.content, written()]).toEqual([
      'changed',
      '192.0.2.99',
      [],
    ]);
    record.ttl = 300;
    expect(states(await approve(second))).toEqual(['sent']);
  });

  it('holds a deletion again if its resource cannot be read again', async () => {
    const first = await world.intercepting(
      EXAMPLE,
      () => json(200, { name: 'a' }),
      () => run([{ call: `DELETE ${API}/things/1` }]),
    );
    const second = await world.intercepting(
      EXAMPLE,
      () => json(500, {}),
      () => approve(first),
    );
    expect([second.request.again, second.request.writes[0].before, written()]).toEqual([
      'changed',
      undefined,
      [],
    ]);
  });

  it('tries again after a 429, and goes on after a refusal', async () => {
    const waiting = await run([post('a'), post('b')]);
    const answers = [429, 422, 200];
    const done = await world.intercepting(
      EXAMPLE,
      () => json(answers.shift()!, {}, { 'retry-after': '0' }),
      () => approve(waiting),
    );
    expect([done.status, states(done), written()]).toEqual([
      'succeeded',
      ['rejected', 'sent'],
      ['POST /a', 'POST /a', 'POST /b'],
    ]);
  });

  it('reads the resource again after the wait for a 429', async () => {
    const record = world.standIn.cloudflare.records[1]!;
    const waiting = await run([{ call: `DELETE ${records()}/${record.id}` }], 'planner/dns');
    const busy = () => ((record.ttl = 120), json(429, {}, { 'retry-after': '0' }));
    const { request } = await world.intercepting({ method: 'DELETE' }, busy, () => approve(waiting));
    expect([request.again, request.writes[0].before.ttl, written().length]).toEqual(['changed', 120, 1]);
  });

  it("waits for a reply whatever the Action's timeout, so that it cannot have a write repeated", async () => {
    const waiting = await run(
      [{ ...post('a'), headers: { 'Idempotency-Key': 'a' }, timeoutMs: 20 }],
      'planner/keyed',
    );
    const done = await world.intercepting(
      EXAMPLE,
      () => sleep(100, json(200, {})),
      () => approve(waiting),
    );
    expect([waiting.request.writes[0].keyed, done.status, written()]).toEqual([
      true,
      'succeeded',
      ['POST /a'],
    ]);
  });

  it('does not lapse once its writes are sent', async () => {
    const asked = await approve(await run([post('a'), { ask: 'And now?' }]));
    await world.sql(`UPDATE operation_approvals SET expires_at = '2000-01-01' WHERE operation_id = $1`, [
      asked.id,
    ]);
    const { body } = await world.owner.respond(asked, { value: asked.request.options[0].value });
    expect([body.status, written()]).toEqual(['succeeded', ['POST /a']]);
  });

  it('stops at once after an unknown write, which a person then settles', async () => {
    const waiting = await run([post('a'), post('b'), post('b')]);
    const lost = await world.intercepting(
      { path: '/b' },
      () => 'drop',
      () => approve(waiting),
    );
    expect([lost.status, states(lost), written()]).toEqual([
      'uncertain',
      ['sent', 'unknown', 'not_reached'],
      ['POST /a', 'POST /b'],
    ]);
    const settled = await world.owner.ok('POST', `W/operations/${lost.id}/settlement`, {
      outcome: 'occurred',
    });
    expect([settled.status, states(settled)]).toEqual(['partial', ['sent', 'sent', 'not_reached']]);
  });

  it('repeats only the unknown write under its idempotency key, and goes on', async () => {
    const keyed = (path: string) => ({ ...post(path), headers: { 'Idempotency-Key': `key-${path}` } });
    const waiting = await run([keyed('a'), keyed('b'), keyed('c')], 'planner/keyed');
    const done = await world.intercepting(
      { path: '/b' },
      (_, next) => (written().length < 3 ? 'drop' : next()),
      () => approve(waiting),
    );
    expect([done.status, written()]).toEqual(['succeeded', ['POST /a', 'POST /b', 'POST /b', 'POST /c']]);
    expect(new Set(world.standIn.requests.map(({ headers }) => headers['idempotency-key'])).size).toBe(3);
  });

  it.each([
    ['it is cancelled', (id: string) => world.owner.ok('POST', `W/operations/${id}/cancel`)],
    ['its key is revoked', (_: string, key: string) => world.owner.ok('DELETE', `W/keys/${key}`)],
  ])('stops between two writes when %s', async (_, stop) => {
    const waiting = await run([post('a'), post('b')], 'planner/run', await world.owner.newKey());
    const meanwhile = async () => (await stop(waiting.id, waiting.caller.id), json(200, {}));
    const ended = await world.intercepting(EXAMPLE, meanwhile, () => approve(waiting));
    expect([ended.status, ended.error.code, states(ended), written()]).toEqual([
      'partial',
      'cancelled',
      ['sent', 'not_reached'],
      ['POST /a'],
    ]);
  });

  it('keeps a reply that echoes the token out of the plan and the record', async () => {
    const echo = ({ headers }: StandInRequest) => json(200, { result: { name: headers.authorization } });
    const url = `${records()}/${world.standIn.cloudflare.records[0]!.id}`;
    const ended = await world.intercepting({ host: 'api.cloudflare.com' }, echo, async () =>
      approve(await run([{ call: `GET ${url}` }, { call: `DELETE ${url}` }, post('a')], 'planner/dns')),
    );
    expect([ended.status, ended.error.code, states(ended)]).toEqual([
      'partial',
      'credential_echoed',
      ['sent', 'not_reached'],
    ]);
    expect(JSON.stringify(ended)).not.toContain(world.standIn.requests[0]!.headers.authorization!.slice(7));
  });
});

it('the list of operations and the audit log say what was written, and who approved it', async () => {
  const agent = await world.owner.newKey();
  const done = await approve(await run([post('100%25_sure')], 'planner/run', agent));
  const idle = await run([], 'planner/run', agent);
  const ids = async (query: string) =>
    (await world.owner.ok('GET', `W/operations?caller=${done.caller.id}&${query}`)).items.map(
      ({ id }: { id: string }) => id,
    );
  expect(
    await Promise.all(
      [
        'wrote=true',
        'wrote=false',
        'q=%2525_SURE',
        'q=1_0',
        `since=${idle.created_at}`,
        `until=${idle.created_at}`,
        'order=oldest',
      ].map(ids),
    ),
  ).toEqual([[done.id], [idle.id], [done.id], [], [idle.id], [done.id], [done.id, idle.id]]);
  const title = 'Send a request to api.example.com/100%25_sure';
  expect((await agent.ok('GET', 'W/operations?wrote=true')).items).toMatchObject([
    { first_write: title, write_counts: { sent: 1 }, approved_by: [{ person: world.account.email }] },
  ]);
  expect((await world.agent.ok('GET', `W/operations?caller=${done.caller.id}`)).items).toEqual([]);
  expect(
    (await world.owner.events(done.id)).find(({ type }) => type === 'provider.call')!.details,
  ).toMatchObject({
    approved: title,
    approved_by: world.account.email,
    write: done.writes[0].id,
  });
});
