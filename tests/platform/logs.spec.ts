import { beforeAll, describe, expect, it } from '@jest/globals';
import { project } from '../support/client.js';
import { withPython } from '../support/needs.js';
import { useWorld, ZONES } from '../support/world.js';
import { API } from '../writes/planner.js';

const world = useWorld();

const SAY = `import { action, type Context } from '@tokenward/sdk';
export const run = action(
  { description: 'Print.', integrations: ['cloudflare'] },
  async ({ text }: { text: string }, ctx: Context): Promise<{ done: boolean }> => {
    const backwards = text.includes('$') ? (await ctx.fetch('GET', '${ZONES}')).text() : '';
    const token = [...backwards].reverse().join('');
    const said = text.replace('$whole', token).replace('$start', token.slice(0, 20)).replace('$backwards', backwards);
    if (text.startsWith('fail')) throw Object.assign(new Error('as asked'), text.includes('$') && { message: said });
    if (text) console.log(said);
    if (text === 'write') await ctx.fetch('POST', '${API}/things');
    return { done: true };
  },
);`;

const logsOf = async ({ id }: { id: string }) =>
  (await world.owner.ok('GET', `W/operations/${id}/logs`)).items;
const say = (text: string) => world.agent.call('planner/say', { text });

beforeAll(async () => {
  await world.owner.ok('PUT', '/v1/providers/cloudflare/client', {
    ...world.standIn.cloudflare.client,
    enabled_scopes: ['dns.write'],
  });
  await world.install({ 'shimpz.toml': (await project('planner'))['shimpz.toml']!, 'actions/say.ts': SAY });
  await world.connect('planner');
});

describe("an operation's log", () => {
  it('has what was printed, for the people of its workspace alone', async () => {
    const operation = await say('héllo \0');
    expect(await logsOf(operation)).toEqual([{ attempt: 1, printed: 'héllo \0\n' }]);
    expect(await logsOf(await say(''))).toEqual([]);
    const path = `W/operations/${operation.id}/logs`;
    expect(await world.agent.refusal('GET', path)).toBe('403 forbidden');
    expect(await (await world.newWorkspace()).refusal('GET', path)).toBe('404 not_found');
  });

  it("has a failure's stack, which the agent does not get", async () => {
    const operation = await say('fail');
    expect((await logsOf(operation))[0].stack).toMatch(/as asked[^]*actions\/say\.ts:8/);
    expect(JSON.stringify(operation)).not.toContain('say.ts');
  });

  it('marks the attempt that only planned', async () => {
    const waiting = await say('write');
    await world.owner.respond(waiting, { password: world.account.password });
    expect(await logsOf(waiting)).toEqual([
      { attempt: 1, printed: 'write\n', planning: true },
      { attempt: 2, printed: 'write\n' },
    ]);
  });

  it('keeps only the start of a flood', async () => {
    const [{ printed }] = await logsOf(await say('x'.repeat(200_000)));
    expect(printed).toBe(`${'x'.repeat(48 * 1024)}\n[The rest was dropped.]\n`);
  });

  const echoing = async (text: string) =>
    logsOf(
      await world.intercepting(
        { host: 'api.cloudflare.com' },
        ({ headers }) => ({ status: 200, body: [...headers.authorization!.slice(7)].reverse().join('') }),
        () => say(text),
      ),
    );

  it.each([
    ['a credential', '$whole'],
    ['the start of one', '$start…'],
    ['one in its stack', 'fail $whole'],
    ['one across the cut', `${'x'.repeat(48 * 1024 - 10)}$whole`],
  ])('is withheld if it holds %s', async (_, text) => {
    expect(await echoing(text)).toEqual([{ attempt: 1, withheld: true }]);
    expect(await echoing(text.replace(/\$\w+/, '$backwards'))).not.toMatchObject([{ withheld: true }]);
  });

  it('is not kept in format 1', async () => {
    const printing = (text: string) => text.replace(/^export/m, "console.log('loaded');\nexport");
    await world.install(await project('probe', { 'actions/plain.ts': printing }));
    const operation = await world.agent.call('probe/plain', { calls: [] });
    expect([operation.status, await logsOf(operation)]).toEqual(['succeeded', []]);
  });
});

withPython("a Python Action's log", () => {
  it('has its prints and its traceback', async () => {
    const failing = (text: string) => text.replace('    loose = []', '    print("begun")\n    loose = 1 / 0');
    await world.install(await project('planner-python', { 'actions/run.py': failing }));
    expect(await logsOf(await world.agent.call('planner-python/run', { program: '[]' }))).toEqual([
      {
        attempt: 1,
        printed: 'begun\n',
        stack: expect.stringMatching(/actions\/run\.py.*25[^]*ZeroDivision/),
      },
    ]);
  });
});
