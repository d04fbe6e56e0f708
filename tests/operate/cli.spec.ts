import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { CLI, runToEnd } from '../support/processes.js';
import { useFolders } from '../support/terminal.js';
import { OWNER, useWorld } from '../support/world.js';
import { post, usePlanner } from '../writes/planner.js';
import { CALLED_BY, COMMANDS, NO_COMMAND, routesOf } from './cli-routes.js';

const world = useWorld();
const { written } = usePlanner(world);
const folderOf = useFolders();

it('has a command for every route, or says why not', async () => {
  const listed = Object.values({ ...CALLED_BY, ...NO_COMMAND }).flat();
  expect(listed.sort()).toEqual((await routesOf(world.anyone)).sort());
  expect(Object.keys(CALLED_BY).filter((words) => !COMMANDS.has(words))).toEqual([]);
});

it('with no terminal leaves a plan waiting, approves part of it only with the password, and logs out', async () => {
  const stored = await world.signIn({ ...world.account, stored: true });
  const { url, token, workspace } = stored;
  const home = folderOf({ 'tokenward/login.json': JSON.stringify({ url, token, workspace }) });
  const cli = async (args: string[], stdin = '') => {
    const { code, stdout, stderr } = await runToEnd(
      [CLI, ...args, '--json'],
      { XDG_CONFIG_HOME: home },
      undefined,
      stdin,
    );
    return { code, data: JSON.parse(stdout), stderr };
  };
  const input = JSON.stringify({ program: JSON.stringify([post('a'), post('b')]) });
  const begun = await cli(['invoke', 'planner', 'run', '--input', input]);
  expect(begun).toMatchObject({ code: 3, data: { status: 'waiting' } });

  const approve = ['operations', 'approve', begun.data.id, '--skip', '2', '--yes'];
  expect(await cli(approve)).toMatchObject({
    code: 1,
    data: { error: { message: expect.stringContaining('--password-stdin') } },
  });
  expect(await cli([...approve, '--password-stdin'], OWNER.password)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('A plan of 2 writes'),
  });
  expect((await cli(['operations', 'wait', begun.data.id])).data.write_counts).toMatchObject({
    sent: 1,
    skipped: 1,
  });
  expect(written()).toEqual(['POST /a']);

  expect((await cli(['logout'])).data.ended).toBe(true);
  expect([existsSync(join(home, 'tokenward/login.json')), await stored.refusal('GET', '/v1/me')]).toEqual([
    false,
    '401 unauthenticated',
  ]);
});
