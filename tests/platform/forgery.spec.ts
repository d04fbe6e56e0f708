import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { type AttemptGrant, auditEvent, Secret } from '@tokenward/contracts';
import { Queues, redisBackend } from '@tokenward/queue';
import { sha256 } from '@tokenward/schemas';
import { generateGrantKeys, readPrivateKey } from '@tokenward/signing';
import { project } from '../support/client.js';
import { gate, until } from '../support/processes.js';
import { onServers } from '../support/servers.js';
import { useWorld } from '../support/world.js';

onServers('write access to Redis', () => {
  const world = useWorld();
  let queues: Queues;
  let digest: string;

  beforeAll(async () => {
    const { REDIS_URL, TOKENWARD_REDIS_PREFIX } = world.platform.settings;
    const backend = await redisBackend(new Secret(REDIS_URL!), TOKENWARD_REDIS_PREFIX!);
    queues = new Queues(backend, new Secret('not the secret of the apps'), () => {});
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
    readPrivateKey(key).sign({
      purpose: 'attempt',
      workspace_id: world.owner.workspace,
      caller_id: randomUUID(),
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
      exp: Math.ceil(world.platform.clock.now() / 1000) + 60,
      ...changes,
    });

  it('starts nothing, while the same job with a true grant runs', async () => {
    const [forged, genuine] = [calling('/forged'), calling('/genuine')];
    await queues.sendInvocation({
      grant: grantFor(forged, generateGrantKeys().privateKey),
      invocation: forged,
    });
    await queues.sendInvocation({ grant: grantFor(genuine), invocation: forged });
    await queues.sendInvocation({ grant: grantFor(forged, undefined, { exp: 1 }), invocation: forged });
    await queues.sendInvocation({ invocation: forged } as never);
    await dropped(4);

    await queues.sendInvocation({ grant: grantFor(genuine), invocation: genuine });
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
    const report = { operation_id: id, attempt: 1, runner_id: randomUUID(), writes: [], events: [] };
    await queues.sendReport({ purpose: 'end', ...report, outcome });
    await queues.sendAudit([auditEvent(world.owner.workspace, 'provider.call', { host: 'forged' }, id)]);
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
