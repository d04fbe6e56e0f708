import assert from 'node:assert/strict';
import type { Operation } from '@tokenward/controller';
import type { Cloudflare } from '@tokenward/stand-in';
import { type Api, ApiError } from '../client/api.js';
import { say } from './say.js';

export const W = '/v1/workspaces/default';
export const WAIT = { prefer: 'wait=60' };

export interface Scene {
  person: Api;
  agent: Api;
  cloudflare: Cloudflare;
}

/** The agent asks for a DNS record, and the operation waits for a person. */
export async function askForRecord(
  { agent, cloudflare }: Scene,
  name: string,
): Promise<Required<Pick<Operation, 'id' | 'request'>>> {
  const input = { zone_id: cloudflare.zones[0]?.id, record: { type: 'A', name, content: '192.0.2.7' } };
  const { id, status, request } = await agent.json<Operation>(
    'POST',
    `${W}/operations`,
    { assistant: 'cloudflare', action: 'create-dns-record', input },
    WAIT,
  );
  assert(request?.kind === 'auth:password');
  say.note(
    `cloudflare/create-dns-record ${JSON.stringify(input.record)}`,
    `→ ${status}: ${request.title} ${request.description}`,
  );
  return { id, request };
}

/** One write, which only the person's own password lets through, and only once. */
export async function writeOnce(scene: Scene, password: string): Promise<void> {
  const { person, agent, cloudflare } = scene;
  const { id, request } = await askForRecord(scene, 'app.example.com');
  const answer = (who: Api, password: string): Promise<Operation> =>
    who.json('POST', `${W}/operations/${id}/response`, { fingerprint: request.fingerprint, password }, WAIT);

  function count(expected: number): void {
    assert.equal(cloudflare.writes.length, expected);
    say.note(`  Writes at the provider: ${cloudflare.writes.length}`);
  }

  async function refused(what: string, attempt: Promise<Operation>, code: string): Promise<void> {
    const error: unknown = await attempt.catch((error: unknown) => error);
    assert(error instanceof ApiError);
    assert.equal(error.problem.code, code);
    say.note(what, `→ refused: ${error.problem.detail}`);
  }

  await refused(
    'The agent answers by itself, even with the right password',
    answer(agent, password),
    'forbidden',
  );
  await refused('The owner gives a wrong password', answer(person, 'not the password'), 'wrong_factor');
  count(0);

  const { status, result } = await answer(person, password);
  assert.equal(result?.outcome, 'done');
  say.note('The owner gives the right password', `→ ${status}: ${JSON.stringify(result)}`);
  await refused('The same answer comes again', answer(person, password), 'not_waiting');
  count(1);
}
