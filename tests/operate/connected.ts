import { beforeAll, expect } from '@jest/globals';
import { project } from '../support/client.js';
import { type World, ZONES } from '../support/world.js';

/** Gives the installation two connections and two Stored Inputs, and the ways to use them. */
export function useCredentials(world: World) {
  const KEYED = 'GET https://api.example.com/keyed/1';
  const API_KEY = 'key-0123456789abcdef';
  const call = (action: string, ...calls: string[]) => world.agent.call(`writer/${action}`, { calls });
  const read = () => world.agent.call('probe/read', { calls: [`GET ${ZONES}`] });
  const comeDue = (assistant: string) =>
    world.sql('UPDATE connections SET refresh_at = now() WHERE assistant = $1', [assistant]);

  async function expectCredentialsToWork() {
    await comeDue('writer');
    const { refreshes } = world.standIn.cloudflare;
    expect((await call('unasked', `GET ${ZONES}`)).result).toEqual({ replies: ['200'] });
    expect(world.standIn.cloudflare.refreshes).toBe(refreshes + 1);
    expect((await call('stored', KEYED)).result).toEqual({ replies: ['200'] });
    expect(world.standIn.requests.at(-1)!.headers['x-key']).toBe(API_KEY);
  }

  beforeAll(async () => {
    await world.installWriter();
    await world.install(await project('probe'));
    await world.connect('probe');
    const second = (await world.owner.respond(await call('stored', KEYED), { value: API_KEY })).body;
    await world.owner.respond(second, { value: 'secret-0123456789abcdef' });
  });

  return { call, read, comeDue, expectCredentialsToWork };
}
