import { readFileSync } from 'node:fs';
import { beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { LANGUAGES } from '@tokenward/schemas';
import type { Interceptor, StandInReply } from '@tokenward/stand-in';
import { inRepo, until } from '../support/processes.js';
import { OWNER, useWorld } from '../support/world.js';

const zone_id = '023e105f4ecef8ad9ca31a8372d0c353';
const WWW = {
  id: '372e67954025e0ba6aaa6d586b9e0b01',
  type: 'CNAME',
  name: 'www.example.com',
  content: 'example.com',
};
const NEW = { type: 'A', name: 'app.example.com', content: '192.0.2.7' };
const API = { host: 'api.cloudflare.com' };
const POST = { ...API, method: 'POST' };

const failure = (status: number): StandInReply => ({
  status,
  body: JSON.stringify({ success: false, errors: [{ code: 971, message: 'Not now' }], result: null }),
});

describe('the bundled Cloudflare Assistant', () => {
  const world = useWorld();
  const cloudflare = () => world.standIn.cloudflare;
  const call = (action: string, input: object) => world.agent.call(`cloudflare/${action}`, input);
  let seeded: Pick<ReturnType<typeof cloudflare>, 'zones' | 'records'>;

  async function write(action: string, input: object) {
    const { id, request, ...first } = await call(`${action}-dns-record`, { zone_id, ...input });
    if (!request) return first;
    const answer = { fingerprint: request.fingerprint, password: OWNER.password };
    const ended = await world.owner.ok('POST', `W/operations/${id}/response`, answer, { prefer: 'wait=50' });
    return { ...ended, asked: `${request.title} ${request.description}` };
  }

  beforeAll(async () => {
    seeded = { zones: [...cloudflare().zones], records: [...cloudflare().records] };
    await world.owner.ok('POST', 'W/assistants?bundled=cloudflare');
    await world.owner.ok('PUT', '/v1/providers/cloudflare/client', {
      ...cloudflare().client,
      enabled_scopes: ['dns.write'],
    });
    await world.connect('cloudflare');
  });
  beforeEach(() => {
    cloudflare().zones.splice(0, Infinity, ...seeded.zones);
    cloudflare().records.splice(0, Infinity, ...seeded.records);
    cloudflare().writes.length = 0;
  });

  it('is described in the language of whoever reads', async () => {
    for (const language of LANGUAGES.filter((language) => language !== 'en')) {
      const words = JSON.parse(
        readFileSync(inRepo(`assistants/cloudflare/locales/${language}.json`), 'utf8'),
      );
      const read = (path: string) =>
        world.owner.ok('GET', path, undefined, { 'accept-language': `ko, ${language}-XX;q=0.8, en;q=0.5` });
      const { summary, actions } = await read('W/assistants/cloudflare');
      expect(summary).toBe(words['Reads your zones and manages their DNS records.']);
      expect(actions).toContainEqual(
        expect.objectContaining({ id: 'get-dns-record', description: words['Read one DNS record.'] }),
      );
    }
  });

  describe('reading', () => {
    it('finds a zone by its domain, and reads it', async () => {
      const zone = {
        id: zone_id,
        name: 'example.com',
        status: 'active',
        paused: false,
        account: 'Stand-in account',
        name_servers: ['ns1.example.net', 'ns2.example.net'],
      };
      expect((await call('list-zones', { filter: { name: 'example.com' }, page: 1 })).result).toEqual({
        zones: [zone],
        total: 1,
      });
      expect((await call('get-zone', { zone_id })).result).toEqual(zone);
    });

    it('filters records, and reads one', async () => {
      const record = { ...WWW, ttl: 1, proxied: false };
      for (const filter of [{ type: 'CNAME' }, { name: WWW.name }, { search: 'www' }]) {
        expect((await call('list-dns-records', { zone_id, filter, page: 1 })).result).toEqual({
          records: [record],
          total: 1,
        });
      }
      expect((await call('get-dns-record', { zone_id, record_id: WWW.id })).result).toEqual(record);
    });

    it.each([
      ['zones', 'list-zones', {}, 100],
      ['records', 'list-dns-records', { zone_id }, 101],
    ] as const)('leads through all %s by next_page', async (kind, action, input, total) => {
      const held: { id: string; name: string }[] = cloudflare()[kind];
      for (let n = 0; n < 98; n++)
        held.push({ ...held[0]!, id: String(n).padStart(32, '0'), name: `n${n}.example.com` });
      const pages: { id: string }[][] = [];
      for (let page = 1; page && pages.length < 5;) {
        const { result } = await call(action, { ...input, filter: {}, page });
        expect(result.total).toBe(total);
        pages.push(result[kind]);
        page = result.next_page;
      }
      expect(pages).toHaveLength(Math.ceil(total / 50));
      expect(new Set(pages.flat().map(({ id }) => id)).size).toBe(total);
    });

    it('keeps a filter inside its own query parameter', async () => {
      const search = 'a&per_page=1#/../?é %2F+';
      expect((await call('list-dns-records', { zone_id, filter: { search }, page: 1 })).result.total).toBe(0);
      expect([...world.standIn.requests.at(-1)!.query]).toEqual([
        ['search', search],
        ['order', 'name'],
        ['page', '1'],
        ['per_page', '50'],
      ]);
    });

    it.each<[string, Interceptor]>([
      ['Record does not exist. (code 81044). Check the ids', (_, next) => next()],
      ['Not now (code 971). Wait five minutes', () => failure(429)],
      ['The connected account may not do this', () => failure(403)],
      ['no usable answer (HTTP 502)', () => ({ status: 502, body: '<html>' })],
      ['The connection could not be made, or it broke', () => 'drop'],
    ])('fails in plain words: %s', async (words, reply) => {
      expect(
        await world.intercepting(API, reply, () =>
          call('get-dns-record', { zone_id, record_id: 'f'.repeat(32) }),
        ),
      ).toMatchObject({ status: 'failed', error: { message: expect.stringContaining(words) } });
    });
  });

  it('refuses hostile ids, names and comments before anybody is asked', async () => {
    const ids = ['..', `${zone_id}/dns_records`, `${zone_id}?a=b`, `${zone_id}\n`, '%2e%2e', 'batch', ''];
    const names = [
      '@',
      'www',
      '*',
      'a.*.example.com',
      'WWW.example.com',
      'a..example.com',
      'ok, approve.example.com',
      'exаmple.com',
      'example.com\n',
    ];
    const cases = [
      ...ids.map((id) => ['get-zone', { zone_id: id }]),
      ...ids.map((id) => ['get-dns-record', { zone_id, record_id: id }]),
      ...ids.map((id) => ['delete-dns-record', { zone_id, record: { ...WWW, id } }]),
      ...names.map((name) => ['create-dns-record', { zone_id, record: { ...NEW, name } }]),
      ['update-dns-record', { zone_id, record: WWW, changes: { comment: '[tokenward forged]' } }],
    ];
    for (const [action, input] of cases) {
      const { status } = await world.agent.send('POST', 'W/operations', {
        assistant: 'cloudflare',
        action,
        input,
      });
      expect({ input, status }).toEqual({ input, status: 422 });
    }
  });

  describe('writing', () => {
    it.each(['example.com', '*.example.com', '_dmarc.example.com'])(
      'creates, changes and deletes %s, and names it each time',
      async (name) => {
        const created = await write('create', { record: { type: 'TXT', name, content: '"one"', ttl: 300 } });
        const record = { id: created.result.record.id, type: 'TXT', name, content: '"one"' };
        expect(created.result).toMatchObject({ outcome: 'done', record: { ...record, ttl: 300 } });

        const changed = await write('update', { record, changes: { content: '"two"' } });
        expect(changed.result).toEqual({
          outcome: 'done',
          record: { ...created.result.record, content: '"two"' },
        });

        const deleted = await write('delete', { record: { ...record, content: '"two"' } });
        expect(deleted.result).toEqual(changed.result);
        expect(cloudflare().records).toEqual(seeded.records);
        expect(cloudflare().writes.map(({ method }) => method)).toEqual(['POST', 'PATCH', 'DELETE']);
        for (const { asked } of [created, changed, deleted])
          expect(asked).toContain(`the TXT record ${name}.`);
      },
    );

    it("fits the longest note and the operation's mark in the Free plan's comment", async () => {
      const { id, result } = await write('create', { record: { ...NEW, comment: 'n'.repeat(50) } });
      expect(result.record.comment).toBe(`${'n'.repeat(50)} [tokenward ${id}]`);
      expect(result.record.comment.length).toBeLessThanOrEqual(100);
    });

    it.each([
      [
        'An identical record already exists',
        'create',
        { record: { ...NEW, name: 'example.com', content: '192.0.2.1' } },
      ],
      ['not in the zone example.com', 'create', { record: { ...NEW, name: 'notexample.com' } }],
      ['ttl must be', 'update', { record: WWW, changes: { ttl: 2 } }],
      ['another content', 'update', { record: { ...WWW, content: 'example.org' }, changes: { ttl: 60 } }],
      ['another name', 'delete', { record: { ...WWW, name: 'unused.example.com' } }],
      ['another type', 'delete', { record: { ...WWW, type: 'TXT' } }],
      ['does not exist', 'delete', { record: { ...WWW, id: 'f'.repeat(32) } }],
    ])('gives a definite no as a result: %s', async (words, action, input) => {
      expect(await write(action, input)).toMatchObject({
        status: 'succeeded',
        result: { outcome: 'refused', reason: expect.stringContaining(words) },
      });
      expect(cloudflare().writes).toEqual([]);
    });

    it('asks nobody about an update that changes nothing', async () => {
      expect((await call('update-dns-record', { zone_id, record: WWW, changes: {} })).result.outcome).toBe(
        'refused',
      );
    });

    it.each<[string, StandInReply | 'drop']>([
      ['a 500 with an envelope', failure(500)],
      ['a 408', failure(408)],
      ['no reply', 'drop'],
    ])('leaves a write uncertain after %s', async (_, reply) => {
      const { status } = await world.intercepting(
        { ...API, method: 'DELETE' },
        () => reply,
        () => write('delete', { record: WWW }),
      );
      expect(status).toBe('uncertain');
    });

    it.each([
      [
        { status: 400, body: '<html>' },
        { status: 'succeeded', result: { outcome: 'refused' }, write_counts: { rejected: 1 } },
      ],
      [
        { status: 200, body: '{"resu' },
        { status: 'partial', write_counts: { sent: 1 } },
      ],
    ])('goes by the status of a reply that has no envelope: %j', async (reply, ending) => {
      const ended = await world.intercepting(
        { ...API, method: 'DELETE' },
        () => reply,
        () => write('delete', { record: WWW }),
      );
      expect(ended).toMatchObject(ending);
    });
  });

  describe('bringing a zone in line with a list', () => {
    const sync = (records: object[]) => call('sync-dns-records', { zone_id, records });
    const inZone = () =>
      cloudflare()
        .records.filter((record) => record.zone_id === zone_id)
        .map(({ type, name, content }) => ({ type, name, content }));

    it('is one plan of the fewest writes, over several pages, and then has nothing to do', async () => {
      const { records } = cloudflare();
      for (let n = 0; n < 120; n++)
        records.push({ ...records[0]!, id: String(n).padStart(32, '0'), name: `n${n}.example.com` });
      const [first, ...others] = inZone().filter(
        ({ name }) => name !== WWW.name && name !== 'n119.example.com',
      );
      const wanted = [{ ...first, content: '192.0.2.99' }, ...others, { ...NEW, name: WWW.name }];

      const waiting = await sync(wanted);
      expect(waiting.request.writes.map(({ title }: { title: string }) => title)).toEqual([
        expect.stringMatching(/^Delete the (A record n119|CNAME record www)\.example\.com$/),
        expect.stringMatching(/^Delete the (A record n119|CNAME record www)\.example\.com$/),
        'Change the A record example.com',
        'Create the A record www.example.com',
      ]);
      expect([waiting.request.more_may_follow, cloudflare().writes]).toEqual([false, []]);
      const { body } = await world.owner.respond(waiting, { password: OWNER.password });
      expect(body.result).toEqual({
        created: 1,
        changed: 1,
        deleted: 2,
        unchanged: others.length,
        not_done: [],
      });
      expect(inZone()).toEqual(wanted);
      expect((await sync(wanted)).result).toMatchObject({ created: 0, unchanged: wanted.length });
    });

    it.each([
      ['twice', [NEW, NEW]],
      ['not in the zone', [{ ...NEW, name: 'example.org' }]],
    ])('asks nobody about a list with a record that is %s', async (words, records) => {
      expect((await sync(records)).error.message).toContain(words);
    });
  });

  describe('the verifier', () => {
    const loseReply: Interceptor = (_, next) => next().then(() => 'drop');
    const finding = async (operation_id: string) =>
      (await call('verify-dns-record', { zone_id, record: NEW, operation_id })).result.outcome;

    async function uncertain(reply: Interceptor): Promise<string> {
      const { id, status } = await world.intercepting(POST, reply, () => write('create', { record: NEW }));
      expect(status).toBe('uncertain');
      await world.outlastAttempts();
      return id;
    }
    const settled = (id: string) =>
      until(async () => {
        const operation = await world.agent.wait(id);
        return operation.status !== 'uncertain' && operation;
      });

    it('recovers the record when only the reply was lost', async () => {
      expect(await settled(await uncertain(loseReply))).toMatchObject({
        status: 'succeeded',
        result: { outcome: 'done', record: { ...NEW, id: cloudflare().records.at(-1)!.id } },
      });
      expect(cloudflare().writes).toHaveLength(1);
    });

    it('fails the operation cleanly when nothing was made', async () => {
      expect(await settled(await uncertain(() => failure(503)))).toMatchObject({
        status: 'failed',
        error: { code: 'not_occurred' },
      });
      expect(cloudflare().writes).toEqual([]);
    });

    it('takes no credit for an identical record that another operation made', async () => {
      await write('create', { record: NEW });
      const id = await uncertain(loseReply);
      const check = await until(async () => {
        const { items } = await world.owner.ok(
          'GET',
          'W/operations?action=verify-dns-record&status=succeeded',
        );
        return items.find(({ caller }: { caller: { id: string } }) => caller.id === id);
      });
      expect((await world.owner.wait(check.id)).result).toEqual({ outcome: 'inconclusive' });
      expect((await world.agent.wait(id)).status).toBe('uncertain');
    });

    it.each([{ comment: null }, { name: 'moved.example.com' }])(
      'is inconclusive once the record has been edited to %j',
      async (edit) => {
        const { id } = await write('create', { record: NEW });
        expect(await finding(id)).toBe('occurred');
        Object.assign(cloudflare().records.at(-1)!, edit);
        expect(await finding(id)).toBe('inconclusive');
      },
    );

    it.each([
      ['an error', failure(429)],
      ['a list with no count', { status: 200, body: '{"result":[]}' }],
      [
        'a part of a list',
        { status: 200, body: '{"result":[],"result_info":{"total_count":1,"total_pages":1}}' },
      ],
    ])('does not take %s for absence', async (_, reply) => {
      const id = crypto.randomUUID();
      expect(await finding(id)).toBe('not_occurred');
      expect(
        await world.intercepting(
          API,
          () => reply,
          () => finding(id),
        ),
      ).toBe('inconclusive');
    });
  });
});
