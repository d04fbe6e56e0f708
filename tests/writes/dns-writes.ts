import { beforeAll } from '@jest/globals';
import { gate } from '../support/processes.js';
import { OWNER, useOwnWorld, ZONES } from '../support/world.js';

export const READ = `GET ${ZONES}`;

/** An installation with the writer, and ways to stop its DNS writes at a chosen point. */
export function useDnsWrites() {
  const world = useOwnWorld();
  beforeAll(async () => void (await world.installWriter()));

  /** Has a call approved, and does not wait for what follows. */
  async function approved(calls: string[], agent = world.agent, meanwhile?: () => Promise<unknown>) {
    const { id, request } = await agent.call('writer/password', { calls });
    await meanwhile?.();
    await world.owner.ok('POST', `W/operations/${id}/response`, {
      fingerprint: request.fingerprint,
      password: OWNER.password,
    });
    return id as string;
  }

  /** Holds up the next request with this method, before or after the provider has acted on it. */
  function holdNext(method: string, when: 'before' | 'after' = 'before') {
    const [reached, held] = [gate(), gate()];
    const restore = world.standIn.intercept({ host: 'api.cloudflare.com', method }, async (_, next) => {
      restore();
      const reply = when === 'after' ? await next() : undefined;
      reached.open();
      await held.opened;
      return reply ?? next();
    });
    return { reached: reached.opened, release: held.open };
  }

  return { world, approved, holdNext, writes: () => world.standIn.cloudflare.writes.length };
}
