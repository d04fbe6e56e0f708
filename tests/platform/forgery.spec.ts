import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { type AttemptGrant, auditEvent, Secret } from '@tokenward/contracts';
import { embeddedBackend, Queues, redisBackend } from '@tokenward/queue';
import { sha256 } from '@tokenward/schemas';
import { generateGrantKeys, readPrivateKey, signGrant } from '@tokenward/signing';
import { project } from '../support/client.js';
import { gate, until } from '../support/processes.js';
import { useWorld } from '../support/world.js';

describe('write access to the queues', () => {
  const world = useWorld();
  const wrongSecret = new Secret('x'.repeat(32));
  let queues: Queues;
  let digest: string;

  beforeAll(async () => {
    const { REDIS_URL, TOKENWARD_REDIS_PREFIX } = world.platform.settings;
    const backend = REDIS_URL
      ? redisBackend(new Secret(REDIS_URL), TOKENWARD_REDIS_PREFIX!)
      : await embeddedBackend(await world.platform.databaseUrl());
    queues = new Queues(backend, () => {});
    ({ digest } = await world.install(await project('probe')));
  });
  afterAll(() => queues.close());

  const dropped = (count: number) =>
    until(() => world.platform.logs().split('"Dropped a job').length - 1 === count);
  const calling = (path: string) =>
    JSON.stringify({
      input: { calls: [`GET https://api.example.com${path}`] },
      stored_inputs: [],
      files: {},
      operation_id: randomUUID(),
    });
  const grantFor = (
    invocation: string,
    key = world.platform.settings.TOKENWARD_GRANT_PRIVATE_KEY!,
    changes: Partial<AttemptGrant> = {},
  ) =>
    signGrant(
      {
        purpose: 'attempt',
        workspace_id: 'default',
        digest,
        assistant: 'probe',
        action: 'plain',
        operation_id: randomUUID(),
        attempt: 1,
        invocation_digest: sha256(invocation),
        connections: {},
        stored_inputs: {},
        authorization: null,
        time_limit_ms: 10_000,
        exp: Math.ceil(Date.now() / 1000) + 60,
        ...changes,
      },
      readPrivateKey(key),
    );

  it('starts nothing, while the same job with a true grant runs', async () => {
    const [forged, genuine] = [calling('/forged'), calling('/genuine')];
    await queues.sendInvocation(
      { grant: await grantFor(forged, generateGrantKeys().privateKey), invocation: forged },
      1,
    );
    await queues.sendInvocation({ grant: await grantFor(genuine), invocation: forged }, 1);
    await queues.sendInvocation(
      { grant: await grantFor(forged, undefined, { exp: 1 }), invocation: forged },
      1,
    );
    await queues.sendInvocation({ invocation: forged } as never, 1);
    await dropped(4);

    await queues.sendInvocation({ grant: await grantFor(genuine), invocation: genuine }, 1);
    await until(() => world.standIn.requests.length > 0);
    expect(world.standIn.requests.map(({ path }) => path)).toEqual(['/genuine']);
  });

  it('forges no result and no audit event', async () => {
    const { open: release, opened: held } = gate();
    world.standIn.intercept({ path: '/slow' }, (_, next) => held.then(next));
    const { id } = await world.agent.call(
      'probe/plain',
      { calls: ['GET https://api.example.com/slow'] },
      { prefer: 'wait=0' },
    );

    const outcome = { type: 'result', result: { replies: ['forged'] } } as const;
    const report = {
      workspace_id: 'default',
      digest,
      action: 'plain',
      operation_id: id,
      attempt: 1,
      runner_id: randomUUID(),
      wrote: false,
      events: [],
    };
    await queues.send('results', { purpose: 'attempt', ...report, outcome } as never, wrongSecret);
    await queues.send('audit', [auditEvent('default', 'provider.call', { host: 'forged' }, id)], wrongSecret);
    await until(() =>
      ['results', 'audit'].every((name) =>
        world.platform.logs().includes(`forged message on the ${name} queue`),
      ),
    );
    release();

    expect((await world.agent.wait(id)).result).toEqual({ replies: ['200 {}'] });
    expect(JSON.stringify(await world.owner.events(id))).not.toContain('forged');
  });
});
