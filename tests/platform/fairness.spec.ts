import { beforeAll, expect, it } from '@jest/globals';
import { type Client, project } from '../support/client.js';
import { gate, until } from '../support/processes.js';
import { QUEUE_LIMIT } from '../support/shared-platform.js';
import { useWorld } from '../support/world.js';

const world = useWorld();
let quiet: Client;
const start = (client: Client, action: string, ...calls: string[]) =>
  client.send('POST', 'W/operations', { assistant: 'writer', action, input: { calls } });

beforeAll(async () => {
  await world.installWriter();
  quiet = await world.newWorkspace();
  await world.install(await project('writer'), quiet);
});

it('a key whose calls hang leaves room for another key, and for another workspace', async () => {
  const held = gate();
  const hanging = () => world.standIn.requests.filter(({ path }) => path === '/hang').length;
  world.standIn.intercept({ path: '/hang' }, (_, next) => held.opened.then(next));
  const replies = await Promise.all(
    Array.from({ length: 20 }, () => start(world.agent, 'keyed', 'GET https://api.example.com/hang')),
  );
  await until(() => hanging() >= 20);
  for (const other of [await world.owner.newKey(), quiet])
    expect((await other.call('writer/keyed', { calls: [] }, { prefer: 'wait=20' })).status).toBe('succeeded');
  expect(hanging()).toBe(20);
  held.open();
  for (const { body } of replies)
    expect(await world.agent.wait(body.id)).toMatchObject({ status: 'succeeded', attempts: 1 });
});

it("a key's verifiers that hang leave room too", async () => {
  const owner = await world.newWorkspace();
  await world.install(await project('writer'), owner);
  const held = gate();
  const hanging = () => world.standIn.requests.filter(({ path }) => path.startsWith('/look/')).length;
  world.standIn.intercept({ path: '/unsure' }, () => ({ status: 503 }));
  world.standIn.intercept({ path: /^\/look\// }, (_, next) => held.opened.then(next));
  const write = () => owner.call('writer/verified', { calls: ['POST https://api.example.com/unsure'] });
  await Promise.all(Array.from({ length: 16 }, write));
  await world.outlastAttempts();
  await until(async () => (await owner.ok('GET', 'W/operations?action=look')).items.length === 16);
  await until(() => hanging() >= 16);
  expect((await owner.call('writer/keyed', { calls: [] })).status).toBe('succeeded');
  expect(hanging()).toBe(16);
  held.open();
});

it('a key that leaves too many operations waiting is the only one that is refused', async () => {
  for (let count = 0; count < QUEUE_LIMIT; count++)
    expect((await start(world.agent, 'approved')).status).toBe(202);
  expect((await start(world.agent, 'approved')).body).toMatchObject({ status: 429, code: 'queue_full' });
  expect((await (await world.owner.newKey()).call('writer/approved', { calls: [] })).status).toBe('waiting');
});
