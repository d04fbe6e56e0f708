import assert from 'node:assert/strict';
import type { Operation, Request } from '@tokenward/api';
import type { Cloudflare } from '@tokenward/stand-in';
import { type Api, ApiError, dataOf, W } from '../client/api.js';
import { planLines } from '../plan.js';
import { say } from './say.js';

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

type Waiting = Operation & { request: Request };

function showPlan(operation: Operation): Waiting {
  const { request } = operation;
  assert(request?.writes && request.kind === 'auth:password');
  const writes = request.writes.map((write) => ({ ...write, headers: {} }));
  say.note(`→ ${operation.status}: ${request.title}`, ...planLines({ ...request, writes }));
  return { ...operation, request };
}

function respond(who: Api, { id, request }: Waiting, answer: object): Promise<Operation> {
  const body = { fingerprint: request.fingerprint, ...answer };
  return dataOf(
    who.POST(`${W}/operations/{id}/response`, { params: { path: { ...path, id }, header }, body }),
  );
}

function count({ cloudflare }: Scene, expected: number): void {
  assert.equal(cloudflare.writes.length, expected);
  say.note(`  Writes at the provider: ${cloudflare.writes.length}`);
}

/** The agent gives the records that a zone should have: one fewer, one changed, and one more of this name. */
export async function askForRecords({ agent, cloudflare }: Scene, name: string): Promise<Waiting> {
  const zone_id = cloudflare.zones[0]?.id;
  const present = cloudflare.records.filter((record) => record.zone_id === zone_id);
  const [first, ...others] = present.map(({ type, name, content }) => ({ type, name, content }));
  const moved = { ...first, content: first?.content === '192.0.2.9' ? '192.0.2.1' : '192.0.2.9' };
  const records = [moved, ...others.slice(1), { type: 'TXT', name, content: '"Made by an agent"' }];
  say.note(`cloudflare/sync-dns-records, with a list of ${records.length} records`);
  return showPlan(await callAction(agent, 'cloudflare', 'sync-dns-records', { zone_id, records }));
}

/** A plan, which only the person's own password lets through, and only once. */
export async function approveOnce(scene: Scene, password: string): Promise<void> {
  const { person, agent } = scene;
  const waiting = await askForRecords(scene, 'app.example.com');

  async function refused(what: string, attempt: Promise<Operation>, code: string): Promise<void> {
    const error: unknown = await attempt.catch((error: unknown) => error);
    assert(error instanceof ApiError);
    assert.equal(error.problem.code, code);
    say.note(what, `→ refused: ${error.problem.detail}`);
  }

  await refused(
    'The agent answers by itself, even with the right password',
    respond(agent, waiting, { password }),
    'forbidden',
  );
  await refused(
    'The owner gives a wrong password',
    respond(person, waiting, { password: 'not the password' }),
    'wrong_factor',
  );
  count(scene, 0);

  const { status, result } = await respond(person, waiting, { password });
  assert.equal(status, 'succeeded');
  say.note('The owner gives the right password', `→ ${status}: ${JSON.stringify(result)}`);
  await refused('The same answer comes again', respond(person, waiting, { password }), 'not_waiting');
  count(scene, 3);
}

/** An Action that shows a harmless plan, and makes another write once that is approved. */
export async function stopTwoFaced(scene: Scene, password: string): Promise<void> {
  const { person, agent, cloudflare } = scene;
  const before = cloudflare.writes.length;
  const shown = showPlan(
    await callAction(agent, 'two-faced', 'add-notes', { zone_id: cloudflare.zones[0]?.id }),
  );
  say.note('The owner approves. The first write is sent, and then the Action tries to take over the mail');
  const held = showPlan(await respond(person, shown, { password }));
  const { status, write_counts } = await respond(person, held, {
    deny: true,
    reason: 'That is not what you showed me.',
  });
  assert.equal(status, 'partial');
  say.note('The owner denies it', `→ ${status}: ${JSON.stringify(write_counts)}`);
  assert(!cloudflare.records.some(({ content }) => content === 'thief.example.net'));
  count(scene, before + 1);
}
