import assert from 'node:assert/strict';
import { type Client, project } from '../tests/support/client.js';
import { World } from '../tests/support/installation.js';
import { grow, PERSONAL, type Size } from './company-data.js';
import { type Call, load, median, rounded } from './measure.js';

/** The small one is just large enough to fill each list's first page, so that both send as much. */
const SIZES = {
  small: { people: 60, operations: 3_600 },
  large: { people: 1_000, operations: 1_000_000 },
};
const [WARM_UP, ROUNDS, CALLS] = [5, 15, 20];

const LISTS = {
  owner: [
    'W/operations?limit=25',
    'W/operations?status=waiting&withheld=false&order=oldest&limit=20',
    'W/operations?limit=25&caller=KEY',
    'W/assistants?schemas=false',
    'W/connections?limit=50',
    'W/people?limit=50',
    'W/keys?limit=50',
    'W/rules',
    'W/revocations',
    'W/audit?order=newest&limit=50',
    'W/audit?order=newest&limit=50&type=provider.call',
    'W/activity',
    '/v1/providers',
  ],
  member: ['W/operations?limit=25', 'W/audit?order=newest&limit=50'],
  user: ['W/operations?limit=25', 'W/assistants?schemas=false', 'W/connections?limit=50', 'W/keys?limit=50'],
};

async function startCompany(world: World, size: Size): Promise<Record<string, Call>> {
  await world.start({ CLOCK_FILE: '' });
  world.standIn.recording = false;
  const people = {
    owner: world.owner,
    member: await world.newPerson('member'),
    user: await world.newPerson('user'),
  };
  for (const id of PERSONAL) {
    await world.owner.install(await project('../../bench/assistants/typescript'), `?as=${id}`);
    await world.owner.ok('PUT', `W/assistants/${id}/integrations/cloudflare`, { mode: 'personal' });
    await world.connect(id, {}, people.user);
  }
  const agent = await people.user.newKey({ rate_limit: 1_000_000 });
  async function call(): Promise<string> {
    const { id, result } = await agent.call('zones-1/find', { domain: 'example.com' });
    assert.equal(result?.status, 'active');
    return id;
  }
  const model = await call();
  await world.owner.events(model);
  const keyId: string = (await agent.ok('GET', '/v1/key')).id;
  await grow(world, model, size);

  const lists = Object.entries(LISTS).flatMap(([role, paths]) => {
    const person: Client = people[role as keyof typeof LISTS];
    return paths.map((path) => [`${role}: ${path}`, () => person.ok('GET', path.replace('KEY', keyId))]);
  });
  const inbox = async (): Promise<void> => {
    const headers = { authorization: `Bearer ${world.owner.token}` };
    const reader = (
      await fetch(`${world.platform.url}/v1/workspaces/default/inbox`, { headers })
    ).body?.getReader();
    await reader?.read();
    await reader?.cancel();
  };
  // The call comes last, so that the lists show the copies and not its operations.
  return { ...Object.fromEntries(lists), 'owner: W/inbox': inbox, "A call on a user's own account": call };
}

async function compare(small: Call, large: Call): Promise<{ small: number; large: number; ratio: number }> {
  const time = async (call: Call): Promise<number> => (await load(call, CALLS, 1)).p50;
  const rounds: { small: number; large: number }[] = [];
  while (rounds.length < WARM_UP + ROUNDS)
    rounds.push(
      rounds.length % 2
        ? { small: await time(small), large: await time(large) }
        : { large: await time(large), small: await time(small) },
    );
  const middle = (of: (round: (typeof rounds)[number]) => number): number =>
    median(rounds.slice(WARM_UP).map(of));
  return {
    small: rounded(middle((round) => round.small)),
    large: rounded(middle((round) => round.large)),
    ratio: rounded(
      middle((round) => round.large / round.small),
      2,
    ),
  };
}

/** Both installations run side by side, and take turns, so that the machine's drift is in both figures. */
export async function benchCompany(): Promise<void> {
  const worlds = [new World(), new World()] as const;
  try {
    const small = await startCompany(worlds[0], SIZES.small);
    const large = await startCompany(worlds[1], SIZES.large);
    const table: Record<string, object> = {};
    for (const [name, call] of Object.entries(small))
      table[name] = await compare(call, large[name] ?? assert.fail(name));
    const [counts] = await worlds[1].sql(
      `SELECT ${['people', 'connections', 'operations', 'audit_events'].map((name) => `(SELECT count(*) FROM ${name}) AS ${name}`).join()}`,
    );
    console.log('\nA small company and a large one, p50 ms. Target: a ratio of at most 1.2.', counts);
    console.table(table);
  } finally {
    await Promise.all(worlds.map((world) => world.close()));
  }
}
