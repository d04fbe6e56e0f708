import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { Tokenward, verifyWebhook } from '@tokenward/client';
import { project } from '../support/client.js';
import { CLI, runToEnd, start, until } from '../support/processes.js';
import { useFolders } from '../support/terminal.js';
import { useOwnWorld } from '../support/world.js';
import { API, post, usePlanner } from '../writes/planner.js';
import { compile } from './compile.js';
import { installInto } from './outside.js';

const world = useOwnWorld();
const { approve, written } = usePlanner(world);
const folder = useFolders();
const client = (key = world.agent.token) => new Tokenward({ url: world.platform.url, key });
const program = (...steps: object[]) => ({ program: JSON.stringify(steps) });
const read = (id: string) => world.owner.ok('GET', `W/operations/${id}`);

beforeAll(async () => {
  for (const name of ['typed', 'notes']) await world.install(await project(name));
});

const APPLICATION = `
import { Tokenward } from '@tokenward/client';
import type { Actions } from './actions.js';

const { replies } = await new Tokenward<Actions>().call(
  'planner/run',
  { program: ${JSON.stringify(program(post('things')).program)} },
  { onRequest: (_, { id }) => console.error(\`waits: \${id}.\`) },
);
console.log(replies.join());
`;

describe('an outside project', () => {
  const outside = folder({ 'application.ts': APPLICATION });
  const types = (caller: typeof world.agent, out: string) =>
    runToEnd([CLI, 'types', '--out', out], world.envOf(caller), outside);

  beforeAll(async () => {
    installInto(outside, (await runToEnd([CLI, 'client'], {}, outside)).stdout.trim());
    expect(await types(world.agent, 'actions.ts')).toMatchObject({ code: 0 });
  });

  it('does not compile a wrong input', () => {
    writeFileSync(join(outside, 'wrong.ts'), APPLICATION.replace(/\{ program: .*/, '{ program: 1 },'));
    const errors = compile(outside);
    rmSync(join(outside, 'wrong.ts'));
    expect(errors).toMatch(/wrong\.ts.*'number' is not assignable to type 'string'/);
  });

  it('waits through a restart and an approval, and writes once', async () => {
    expect(compile(outside, { noEmit: false })).toBe('');
    const application = start(['application.js'], world.envOf(world.agent), outside);
    try {
      const id = await until(() => /waits: (\S+)\./.exec(application.stderr)?.[1]);
      expect(written()).toEqual([]);
      await world.platform.restart();
      await approve(await read(id));
      expect([await application.exited, application.stdout]).toEqual([0, '200\n']);
      expect(application.stderr.match(/waits/g)).toHaveLength(1);
      expect(written()).toEqual(['POST /things']);
    } finally {
      await application.stop();
    }
  });

  it("gets the types of only what a key reaches, in the key's own workspace", async () => {
    const elsewhere = await world.newWorkspace();
    for (const name of ['typed', 'notes']) await world.install(await project(name), elsewhere);
    const out = join(folder(), 'actions.ts');
    expect(await types(await elsewhere.newKey({ actions: ['typed/*'] }), out)).toMatchObject({ code: 0 });
    expect(readFileSync(out, 'utf8').match(/"[\w-]+\/[\w-]+":/g)).toEqual(['"typed/echo":']);
  });
});

it('gives one operation for one idempotency key, and resumes it by id', async () => {
  const begin = () => client().start('planner/run', program(post('once')), { idempotencyKey: 'order-1' });
  const { id } = await begin();
  expect((await begin()).id).toBe(id);
  const { write_counts } = await client().wait(id, { onRequest: async () => approve(await read(id)) });
  expect([write_counts.sent, written()]).toEqual([1, ['POST /once']]);
});

it('throws for a denial and for a cancelled operation, and writes nothing', async () => {
  const endedBy = (end: (id: string) => Promise<unknown>) =>
    client().call('planner/run', program(post('never')), {
      onRequest: (_, { id }) => end(id),
    });
  await expect(
    endedBy(async (id) => world.owner.respond(await read(id), { deny: true })),
  ).rejects.toMatchObject({
    name: 'DeniedError',
    writeCounts: { sent: 0 },
  });
  await expect(endedBy((id) => client().cancel(id))).rejects.toMatchObject({ name: 'CancelledError' });
  expect(written()).toEqual([]);
});

it('is refused for a wrong input or key, and with a link for a missing account', async () => {
  await expect(client().call('planner/run', {})).rejects.toMatchObject({ code: 'invalid_input' });
  await expect(client('twk_wrong').actions()).rejects.toMatchObject({ code: 'unauthenticated' });
  const elsewhere = await world.newWorkspace();
  await world.install(await project('planner'), elsewhere);
  await expect(client((await elsewhere.newKey()).token).call('planner/dns', program())).rejects.toMatchObject(
    {
      name: 'RefusedError',
      code: 'integration_not_connected',
      url: expect.stringContaining(world.platform.url),
    },
  );
});

it("uploads a file, and downloads it and a result's", async () => {
  const { id, size } = await client().upload('up & down.txt', 'sent up');
  expect([size, Buffer.from(await client().download(id)).toString()]).toEqual([7, 'sent up']);
  const { files } = await client().call('planner/read', program({ file: 'made there' }));
  expect(Buffer.from(await client().download((files as string[])[0]!)).toString()).toBe('made there');
});

it('verifies what a webhook is sent', async () => {
  const { secret } = await world.owner.ok('POST', 'W/webhooks', {
    url: `${API}/hook`,
    events: ['request.created'],
  });
  const { id } = await client().start('planner/run', program(post('announced')));
  const { body, headers } = await until(() =>
    world.standIn.requests.find(({ path, body }) => path === '/hook' && body.includes(id)),
  );
  expect(verifyWebhook(body, headers, secret)).toMatchObject({
    type: 'request.created',
    data: { operation_id: id, assistant: 'planner', action: 'run', writes: 1 },
  });
});
