import { beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import type { StandInRequest } from '@tokenward/stand-in';
import { until } from '../support/processes.js';
import { useWorld, ZONES } from '../support/world.js';

const world = useWorld();
const WRITE = 'POST https://api.example.com/write';
const call = (action: string, ...calls: string[]) => world.agent.call(`writer/${action}`, { calls });
const sent = (path: string) => world.standIn.requests.filter((request) => request.path === path);
const failing = <T>(during: () => Promise<T>) => world.intercepting({ path: '/write' }, () => 'drop', during);

beforeAll(async () => void (await world.installWriter()));
beforeEach(() => void (world.standIn.requests.length = 0));

describe('an attempt that fails', () => {
  it('is plain failed after reads, and uncertain after a call that may write', async () => {
    expect((await call('unasked', `GET ${ZONES}`, 'raise')).status).toBe('failed');
    expect((await call('unasked', world.dnsWrite, 'raise')).status).toBe('failed');
    expect((await call('unasked', WRITE, 'raise')).status).toBe('uncertain');
    expect((await failing(() => call('unasked', WRITE))).status).toBe('uncertain');
    expect(sent('/write')).toHaveLength(2);
  });

  it.each([401, 404, 422, 429])(
    "is plain failed, with the provider's reason, if its writes were answered %d",
    async (status) => {
      const operation = await world.intercepting(
        { path: '/write' },
        () => ({ status, body: 'No such thing' }),
        () => call('unasked', WRITE, WRITE, 'raise'),
      );
      expect(operation).toMatchObject({
        status: 'failed',
        error: { message: expect.stringContaining(`with ${status}: No such thing`) },
      });
    },
  );

  it('stays uncertain when a retry is refused while the first try is still unknown', async () => {
    const operation = await world.intercepting(
      { path: '/write' },
      () => (sent('/write').length < 2 ? 'drop' : { status: 422 }),
      () => call('keyed', `${WRITE} keyed`, 'raise'),
    );
    expect(operation.status).toBe('uncertain');
  });

  it('is settled by a person, who must wait out the deadline to say that nothing happened', async () => {
    const [first, second] = [await call('unasked', WRITE, 'raise'), await call('unasked', WRITE, 'raise')];
    const settle = (id: string, body: object, client = world.owner) =>
      client.send('POST', `W/operations/${id}/settlement`, body);
    expect((await settle(second.id, { outcome: 'not_occurred' })).body.code).toBe('too_early');
    expect((await settle(first.id, { outcome: 'occurred' }, world.agent)).status).toBe(403);
    expect((await settle(first.id, { outcome: 'occurred', result: { replies: 1 } })).status).toBe(422);
    expect((await settle(first.id, { outcome: 'occurred' })).body.status).toBe('succeeded');
    expect((await settle(first.id, { outcome: 'not_occurred' })).body.code).toBe('not_uncertain');
    await world.outlastAttempts();
    expect((await settle(second.id, { outcome: 'not_occurred' })).body).toMatchObject({
      status: 'failed',
      error: { code: 'not_occurred' },
    });
  });

  it('is settled by its verifier, unless that is inconclusive', async () => {
    const findings = [
      { outcome: 'occurred', found: { replies: ['recovered'] } },
      { outcome: 'not_occurred' },
      { outcome: 'inconclusive' },
    ];
    const ids: string[] = [];
    const restore = world.standIn.intercept({ path: /^\/look/ }, ({ path }) => ({
      status: 200,
      body: JSON.stringify(findings[ids.indexOf(path.slice(6))]),
    }));
    while (ids.length < 3) ids.push((await failing(() => call('verified', WRITE))).id);
    await world.outlastAttempts();
    expect((await world.until(ids[0]!, 'succeeded')).result).toEqual({ replies: ['recovered'] });
    expect((await world.until(ids[1]!, 'failed')).error.code).toBe('not_occurred');
    await until(
      async () =>
        (await world.owner.ok('GET', 'W/operations?action=look&status=succeeded')).items.length >= 3,
    );
    restore();
    expect((await world.agent.wait(ids[2]!)).status).toBe('uncertain');
    expect(sent('/write')).toHaveLength(3);
    expect((await world.agent.ok('GET', 'W/operations?action=look')).items).toEqual([]);
  });

  it('is retried with the same key under declared idempotency, a bounded number of times', async () => {
    const recovered = await world.intercepting(
      { path: '/write' },
      (_, next) => (sent('/write').length < 2 ? 'drop' : next()),
      () => call('keyed', `${WRITE} keyed`),
    );
    expect(recovered).toMatchObject({ status: 'succeeded', attempts: 2 });
    expect(sent('/write').map(({ headers }) => headers['idempotency-key'])).toEqual([
      recovered.id,
      recovered.id,
    ]);
    expect(await failing(() => call('keyed', `${WRITE} keyed`))).toMatchObject({
      status: 'uncertain',
      attempts: 3,
    });
  });

  it('is not retried once it has been cancelled', async () => {
    const cancelFirst = async ({ headers }: StandInRequest) => {
      await world.owner.ok('POST', `W/operations/${headers['idempotency-key']}/cancel`);
      return 'drop' as const;
    };
    const operation = await world.intercepting({ path: '/write' }, cancelFirst, () =>
      call('keyed', `${WRITE} keyed`),
    );
    expect(operation).toMatchObject({ status: 'uncertain', attempts: 1 });
  });

  it('is not retried when any write lacked the key', async () => {
    for (const calls of [[WRITE], [`${WRITE} keyed`, WRITE], [WRITE, `${WRITE} keyed`]]) {
      expect(await call('keyed', ...calls, 'raise')).toMatchObject({ status: 'uncertain', attempts: 1 });
    }
  });
});

describe('an Action that catches a lost reply and tries again', () => {
  it.each([
    ['no reply', 'drop'],
    ['a 502', { status: 502 }],
  ] as const)(
    'sends the write once after %s, and is uncertain though it returns a result',
    async (_, reply) => {
      const operation = await world.intercepting(
        { path: '/write' },
        () => reply,
        () => call('unasked', ...Array(3).fill(`try ${WRITE}`), `GET ${ZONES}`),
      );
      expect(operation).toMatchObject({
        status: 'uncertain',
        error: { code: 'write_unknown' },
        result: { replies: ['caught', 'refused', 'refused', '200'] },
      });
      expect(sent('/write')).toHaveLength(1);
    },
  );

  it('may, with its declared idempotency key', async () => {
    const operation = await world.intercepting(
      { path: '/write' },
      (_, next) => (sent('/write').length < 2 ? 'drop' : next()),
      () => call('keyed', `try ${WRITE} keyed`, `${WRITE} keyed`),
    );
    expect(operation).toMatchObject({
      status: 'succeeded',
      attempts: 1,
      result: { replies: ['caught', '200'] },
    });
  });
});
