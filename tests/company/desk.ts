import { randomBytes } from 'node:crypto';
import { beforeAll } from '@jest/globals';
import { Client, project } from '../support/client.js';
import type { RunningPlatform } from '../support/platform.js';
import { OWNER, type World } from '../support/world.js';

export const unique = (prefix: string) => `${prefix}-${randomBytes(8).toString('hex')}`;
export const APPROVE = { password: OWNER.password };

/** Copies of tests/assistants/desk, each under an id of its own, and people to use them. */
export function useDesk(world: World<RunningPlatform>) {
  beforeAll(async () => {
    await world.owner.ok('PUT', '/v1/providers/cloudflare/scopes', { enabled_scopes: ['dns.write'] });
    world.standIn.intercept({ host: 'api.example.com' }, () => ({ status: 200, body: '{}' }));
  });

  async function install(personal: { cloudflare?: boolean; key?: boolean } = {}, owner = world.owner) {
    const id = unique('desk');
    const path = `W/assistants/${id}`;
    const installed = await owner.install(await project('desk'), `?as=${id}`);
    if (installed.status !== 201) throw new Error(installed.text);
    const setMode = (what: 'cloudflare' | 'key', mode: string) =>
      owner.ok('PUT', what === 'key' ? `${path}/stored-inputs/key/mode` : `${path}/integrations/cloudflare`, {
        mode,
      });
    for (const what of ['cloudflare', 'key'] as const) if (personal[what]) await setMode(what, 'personal');
    const zone = world.standIn.cloudflare.zones[0]!.id;
    return {
      id,
      path,
      setMode,
      /** With OAuth. Gives the bearer with which the account's name was asked for. */
      async connect(person: Client) {
        await world.connect(id, {}, person);
        return world.standIn.requests.findLast(({ host }) => host === 'api.cloudflare.com')!.headers
          .authorization!;
      },
      async enter(person: Client) {
        const value = unique('value');
        await person.ok('PUT', `${path}/stored-inputs/key`, { value });
        return value;
      },
      call: (agent: Client, action: string, words = unique('words')) =>
        agent.call(`${id}/${action}`, { words, ...(action === 'add-record' && { zone }) }),
      refusal: (agent: Client, action = 'zones') =>
        agent.refusal('POST', 'W/operations', { assistant: id, action, input: { words: 'refused' } }),
    };
  }

  return {
    install,
    async person(role = 'user', by = world.owner) {
      const person = await world.newPerson(role, by);
      const { key, id } = await person.ok('POST', 'W/keys', { name: `Agent of ${person.account.email}` });
      return Object.assign(person, {
        agent: new Client(person.url, key, person.workspace),
        keyId: id as string,
        email: person.account.email,
      });
    },
    isLive: (bearer: string) => world.standIn.cloudflare.accepts(bearer.replace('Bearer ', '')),
    /** The credentials on every call that reached a provider with these words. */
    carried: (words: string) =>
      world.standIn.requests
        .filter(({ query, body }) => query.get('name') === words || body.includes(words))
        .map(({ headers }) => headers.authorization ?? headers['x-key']),
  };
}
