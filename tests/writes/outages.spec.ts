import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { Redis } from 'ioredis';
import { project } from '../support/client.js';
import { forgetRedis } from '../support/platform.js';
import { gate, until } from '../support/processes.js';
import { onServers, roleUrl } from '../support/servers.js';
import { startTcpProxy, type TcpProxy } from '../support/tcp-proxy.js';
import { OWNER, useOwnWorld } from '../support/world.js';

onServers("the Controller's database", () => {
  const world = useOwnWorld();
  const sent = (path: string) => world.standIn.requests.filter((request) => request.path === path).length;
  const write = (path: string) => ({ calls: [`POST https://api.example.com${path}`] });
  const prefix = () => world.platform.settings.TOKENWARD_REDIS_PREFIX!;
  let proxy: TcpProxy;
  let redis: Redis;

  async function restartController(meanwhile?: () => Promise<unknown>) {
    await world.platform.apps.controller.at(-1)!.stop();
    await meanwhile?.();
    const url = new URL(roleUrl(await world.platform.databaseUrl(), 'controller'));
    await world.platform.add('controller', { DATABASE_URL: Object.assign(url, { port: proxy.port }).href });
  }
  async function overMcp(input: object) {
    const call = {
      jsonrpc: '2.0',
      id: 1,
      method: 'tools/call',
      params: { name: 'writer__unasked', arguments: input },
    };
    const { text } = await world.agent.send('POST', '/mcp', call, {
      accept: 'application/json, text/event-stream',
    });
    return JSON.parse(text.slice(text.indexOf('{'))).result;
  }

  beforeAll(async () => {
    redis = new Redis(process.env.REDIS_URL!);
    proxy = await startTcpProxy([Number(new URL(process.env.DATABASE_URL!).port)]);
    await restartController();
    await world.installWriter();
  });
  afterAll(() => redis.disconnect());

  it('goes down during a write, whose caller still gets its result, and whose report does not grow in Redis', async () => {
    const held = gate();
    world.standIn.intercept({ path: '/outage' }, (_, next) => held.opened.then(next));
    const result = overMcp(write('/outage'));
    await until(() => sent('/outage'));
    await proxy.down(async () => {
      held.open();
      const stored = await until(async () => {
        const [id] = await redis.zrange(`${prefix()}:results:delayed`, '0', '-1');
        return id && redis.hgetall(`${prefix()}:results:${id}`);
      });
      expect(stored).toMatchObject({ stacktrace: '[]', failedReason: 'See the log.' });
      await until(() => world.platform.logs().split('A background job failed').length > 6);
    });
    expect([(await result).structuredContent, sent('/outage')]).toEqual([{ replies: ['200'] }, 1]);
  });

  it('goes down during a plan, whose caller is given the operation to look for', async () => {
    await world.install(await project('planner'));
    await world.owner.ok('POST', 'W/rules', {
      effect: 'allow',
      assistant: 'planner',
      password: OWNER.password,
    });
    const held = gate();
    world.standIn.intercept({ path: '/planned' }, (_, next) => held.opened.then(next));
    const program = JSON.stringify([{ call: 'POST https://api.example.com/planned' }]);
    const call = { assistant: 'planner', action: 'run', input: { program } };
    const reply = world.agent.send('POST', 'W/operations', call, { prefer: 'wait=5' });
    await until(() => sent('/planned'));
    const { status, body } = await proxy.down(() => reply).finally(held.open);
    expect([status, body.operation_id]).toEqual([503, expect.any(String)]);
    await world.until(body.operation_id, 'succeeded');
  });

  it('gets a report and its events from Team itself, with no help from Redis', async () => {
    const held = gate();
    world.standIn.intercept({ path: '/flushed' }, (_, next) => held.opened.then(next));
    const call = {
      assistant: 'writer',
      action: 'unasked',
      input: { calls: ['GET https://api.example.com/flushed'] },
    };
    const { id } = await world.agent.ok('POST', 'W/operations', call);
    await until(() => sent('/flushed'));
    // A queue whose keys are of the wrong type takes nothing.
    const queues = ['results', 'audit'].map((name) => `${prefix()}:${name}:id`);
    await redis.del(queues);
    for (const key of queues) await redis.sadd(key, 'broken');
    held.open();
    const ended = await world.until(id, 'succeeded').finally(() => redis.del(queues));
    expect([ended.attempts, (await world.owner.events(id)).map(({ type }) => type)]).toEqual([
      1,
      ['operation.accepted', 'attempt.started', 'provider.call', 'provider.reply', 'operation.succeeded'],
    ]);
  });

  it('is down, which callers and `/readyz` are told', async () => {
    await proxy.down(async () => {
      for (const path of ['/readyz', 'W/operations'])
        expect((await world.agent.send('GET', path)).body).toMatchObject({
          status: 503,
          detail: 'The database does not answer.',
        });
    });
    expect((await world.anyone.send('GET', '/readyz')).status).toBe(200);
  });

  it('is replaced by a copy of its own files, which is noticed by the watermark', async () => {
    const waiting = await world.agent.call('writer/approved', write('/copied'));
    const [{ watermark }] = await world.sql('SELECT watermark FROM installation');
    await world.agent.call('writer/unasked', write('/since'));
    await restartController(() => world.sql('UPDATE installation SET watermark = $1', [watermark]));
    expect(await world.agent.wait(waiting.id)).toMatchObject({ status: 'uncertain' });
    expect(await world.owner.refusal('GET', '/v1/me')).toBe('401 unauthenticated');
    world.owner = await world.signIn(OWNER);
    expect((await world.agent.call('writer/unasked', write('/after'))).status).toBe('succeeded');
  });

  it('cannot be shown to be the live one when Redis starts empty, so nothing unfinished goes on', async () => {
    const waiting = await world.agent.call('writer/approved', write('/unproven'));
    await restartController(() => forgetRedis(prefix()));
    expect(await world.owner.wait(waiting.id)).toMatchObject({ status: 'uncertain' });
  });

  it('has a full disk, which callers and `/readyz` are told', async () => {
    await world.sql(`
      CREATE FUNCTION full_disk() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
      CREATE TRIGGER full_disk BEFORE INSERT ON outbox EXECUTE FUNCTION full_disk()`);
    const call = { assistant: 'writer', action: 'unasked', input: write('/full') };
    for (const request of [
      ['POST', 'W/operations', call],
      ['POST', 'W/keys', { name: 'k' }],
      ['GET', '/readyz'],
    ] as const)
      expect((await world.owner.send(...request)).body).toMatchObject({
        status: 503,
        detail: expect.stringContaining('disk is full'),
      });
  });
});
