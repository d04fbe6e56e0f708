import assert from 'node:assert/strict';
import type { Operation } from '@tokenward/api';
import type { Cloudflare } from '@tokenward/stand-in';
import { type Api, ApiError, dataOf } from '../client/api.js';
import { say } from './say.js';

export const W = '/v1/workspaces/{workspace}';
export const path = { workspace: 'default' };
const header = { Prefer: 'wait=60' };

export function callAction(agent: Api, assistant: string, action: string, input: object): Promise<Operation> {
  return dataOf(
    agent.POST(`${W}/operations`, { params: { path, header }, body: { assistant, action, input } }),
  );
}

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
  const { id, status, request } = await callAction(agent, 'cloudflare', 'create-dns-record', input);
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
    dataOf(
      who.POST(`${W}/operations/{id}/response`, {
        params: { path: { ...path, id }, header },
        body: { fingerprint: request.fingerprint, password },
      }),
    );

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
