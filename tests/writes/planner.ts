import { beforeAll, beforeEach } from '@jest/globals';
import type { StandInReply } from '@tokenward/stand-in';
import type { Step } from '../assistants/planner/lib/program.js';
import { type Client, project } from '../support/client.js';
import type { RunningPlatform } from '../support/platform.js';
import { OWNER, type World, ZONES } from '../support/world.js';

export const API = 'https://api.example.com';
export const post = (path: string, body?: unknown): Step => ({
  call: `POST ${API}/${path}`,
  body: JSON.stringify(body),
});
export const json = (status: number, body: unknown, headers = {}): StandInReply => ({
  status,
  headers,
  body: JSON.stringify(body),
});

type Waiting = Parameters<Client['respond']>[0];

/** Installs tests/assistants/planner, connected with `dns.write`, and gives ways to run it. */
export function usePlanner(world: World<RunningPlatform>) {
  beforeAll(async () => {
    await world.owner.ok('PUT', '/v1/providers/cloudflare/client', {
      ...world.standIn.cloudflare.client,
      enabled_scopes: ['dns.write'],
    });
    await world.install(await project('planner'));
    await world.connect('planner');
  });
  beforeEach(() => void (world.standIn.requests.length = 0));

  return {
    run: (program: Step[], action = 'planner/run', agent = world.agent) =>
      agent.call(action, { program: JSON.stringify(program) }),
    approve: async (operation: Waiting, more: object = {}) =>
      (await world.owner.respond(operation, { password: OWNER.password, ...more })).body,
    /** What has reached the providers, but for reads. */
    written: () =>
      world.standIn.requests
        .filter(({ method, host }) => method !== 'GET' && host.startsWith('api.'))
        .map(({ method, path, body }) => `${method} ${path} ${body}`.trim()),
    records: () => `${ZONES}/${world.standIn.cloudflare.zones[0]!.id}/dns_records`,
  };
}
