import { beforeAll, describe, expect, it } from '@jest/globals';
import { until } from '../support/processes.js';
import { useWorld } from '../support/world.js';
import { API, post, usePlanner } from './planner.js';

const world = useWorld();
beforeAll(async () => void (await world.installWriter()));
const { run, approve, written } = usePlanner(world);

describe('a reading with Prefer: wait', () => {
  it('waits through a request that the caller has seen, and not through another', async () => {
    const waiting = await world.agent.call('writer/approved', { calls: [] });
    const read = (query: string) =>
      world.agent.ok('GET', `W/operations/${waiting.id}${query}`, undefined, { prefer: 'wait=50' });
    const held = [read(''), read(`?seen=${waiting.attempts}`)];
    expect(await read('?seen=0')).toEqual(waiting);
    await world.owner.respond(waiting, { value: true });
    expect((await Promise.all(held)).map(({ status }) => status)).toEqual(['succeeded', 'succeeded']);
  });
});

describe('earlier answers', () => {
  it('go to people, and not to the agent', async () => {
    const asked = await run([{ ask: 'Who?' }, post('named')]);
    const { body } = await world.owner.respond(asked, { value: asked.request.options[0].value });
    expect(body).toMatchObject({
      request: { writes: [{}] },
      answers: [{ label: 'Pick', options: [{ label: 'Who?' }], untranslated: true }],
    });
    expect(await world.agent.wait(asked.id)).toEqual({
      ...body,
      answers: undefined,
      caller: { ...body.caller, person: undefined },
    });
  });
});

describe('a stop', () => {
  /** Stops it while the provider has the write to `/slow`. */
  function stopDuring(waiting: { id: string }, answer: () => Promise<unknown>) {
    const stop = () => world.owner.ok('POST', `W/operations/${waiting.id}/cancel`);
    const stops: unknown[] = [];
    return world.intercepting(
      { method: 'POST', path: '/slow' },
      async (_, next) => (stops.push(await stop()), next()),
      async () => (
        await answer(),
        { asked: await until(() => stops[0]), ended: await world.agent.wait(waiting.id) }
      ),
    );
  }

  it('names who asked, at once or between two writes', async () => {
    const error = { code: 'cancelled', message: `It was cancelled by ${world.account.email}.` };
    const idle = await run([post('idle')]);
    expect((await world.owner.ok('POST', `W/operations/${idle.id}/cancel`)).error).toEqual(error);

    const waiting = await run([post('slow'), post('next')]);
    const { asked, ended } = await stopDuring(waiting, () => approve(waiting));
    expect(asked).toMatchObject({ status: 'running', stop_requested: true });
    expect(asked).not.toHaveProperty('error');
    expect([ended.status, ended.error, written()]).toEqual(['partial', error, ['POST /slow']]);
  });

  it('shows as asked for when it came too late', async () => {
    const waiting = await world.agent.call('writer/approved', { calls: [`POST ${API}/slow`] });
    const { ended } = await stopDuring(waiting, () => world.owner.respond(waiting, { value: true }));
    expect([ended.status, ended.stop_requested, ended.error]).toEqual(['succeeded', true, undefined]);
  });
});

describe('the audit log', () => {
  it('is filtered by actor, time and text', async () => {
    const agent = await world.owner.newKey({ name: 'The "100%" agent' });
    const { id, caller } = await agent.call('writer/unasked', { calls: [] });
    const accepted = async (query: Record<string, string>) =>
      (await world.owner.ok('GET', `W/audit?type=operation.accepted&${new URLSearchParams(query)}`)).items;
    const [event] = await accepted({ operation: id });
    expect((await accepted({})).length).toBeGreaterThan(1);
    const only: Record<string, string>[] = [
      { actor: caller.id },
      { q: 'the "100%"' },
      { q: '%' },
      { since: event.at },
    ];
    for (const query of only) expect(await accepted(query)).toEqual([event]);
    expect(await accepted({ actor: caller.id, until: event.at })).toEqual([]);
    expect(await world.owner.refusal('GET', 'W/audit?since=2030-13-45T00:00:00Z')).toBe(
      '422 invalid_request',
    );
  });
});
