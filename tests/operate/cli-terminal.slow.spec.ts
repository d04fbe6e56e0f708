import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from '@jest/globals';
import type { Command } from 'commander';
import { project } from '../support/client.js';
import { CLI, start } from '../support/processes.js';
import { atTerminal, useFolders, withTerminal } from '../support/terminal.js';
import { OWNER, useWorld } from '../support/world.js';
import { post, usePlanner } from '../writes/planner.js';
import { COMMANDS } from './cli-routes.js';

const world = useWorld();
const { run, written } = usePlanner(world);
const folderOf = useFolders();
let env: NodeJS.ProcessEnv;

beforeAll(async () => {
  const stored = await world.signIn({ ...world.account, stored: true });
  env = {
    ...world.envOf(stored),
    TOKENWARD_WORKSPACE: stored.workspace,
    XDG_CONFIG_HOME: folderOf(),
    XDG_DATA_HOME: folderOf(),
  };
});

withTerminal('at a terminal', () => {
  it('`operations approve` shows the plan, asks, and then takes the password', async () => {
    const { id } = await run([post('a', { note: '\x1b[2J\u202e' })]);
    const { code, screen } = await atTerminal(['operations', 'approve', id], env, [
      ['Approve this?', 'y'],
      ['Password for', `${OWNER.password}\r`],
    ]);
    expect([code, (await world.owner.wait(id)).status, written().length]).toEqual([0, 'succeeded', 1]);
    expect(screen).toContain('POST https://api.example.com/a');
    expect(screen).not.toMatch(new RegExp(`\u202e|${OWNER.password}`));
  });

  it('`uninstall` asks first', async () => {
    const { code } = await atTerminal(['uninstall', 'planner'], env, [['Uninstall planner?', '\r']]);
    expect([code, (await world.owner.send('GET', 'W/assistants/planner')).status]).toEqual([1, 200]);
  });
});

describe('with no terminal, and a stdin that never ends', () => {
  const SERVERS = ['up', 'demo', 'mcp'];
  const ASKED_TO_WAIT = ['audit follow', 'operations wait'];
  /** These go ahead unasked, and take away what the others need. */
  const LAST = ['assistants pause', 'workspaces pause', 'disconnect', 'uninstall', 'logout'];
  /** Those that need a person. All others must end too, in any way. */
  const NAMES: Record<string, string> = {
    login: '--email',
    invoke: 'operations wait',
    connect: '--wait',
    'connections connect': '--wait',
    'operations answer': '--value',
    'providers set-client': 'stdin',
    'account change-password': 'stdin',
  };
  const input = JSON.stringify({ program: JSON.stringify([post('a')]) });
  let values: Record<string, string>;
  let question: string;

  beforeAll(async () => {
    question = (await run([{ ask: 'Which?' }])).id;
    const { digest } = await world.owner.ok('GET', 'W/assistants/planner');
    values = {
      assistant: 'planner',
      action: 'run',
      name: 'cloudflare',
      provider: 'cloudflare',
      scopes: 'dns.write',
      emails: world.account.email,
      email: world.account.email,
      digest,
      mode: 'personal',
      operation: (await run([post('a')])).id,
      link: (await world.owner.ok('POST', 'W/invitations', { role: 'user' })).url,
      dir: folderOf(await project('planner')),
      file: join(folderOf({ 'some.json': '{}' }), 'some.json'),
      url: world.platform.url,
    };
  });

  function argumentsOf(words: string, command: Command): string[] {
    const given = command.registeredArguments
      .filter((argument) => argument.required || argument.name() === 'emails')
      .map((argument) => values[argument.name()] ?? argument.argChoices?.[0] ?? randomUUID());
    const flags = command.options.flatMap((option) =>
      option.mandatory ? [option.long!, values[option.name()] ?? 'out'] : [],
    );
    if (words === 'operations answer') return [question];
    return [...given, ...flags, ...(words === 'invoke' ? ['--input', input] : [])];
  }

  async function ending(args: string[]) {
    const child = start([CLI, ...args], env, folderOf());
    const stuck = setTimeout(() => child.signal('SIGKILL'), 60_000);
    const code = await child.exited.finally(() => clearTimeout(stuck));
    return { code, stdout: child.stdout, stderr: child.stderr };
  }

  it.each([
    ['session --password-stdin', 'your password'],
    ['connect planner cloudflare --token', 'Cloudflare token'],
  ])('`%s` gives up on it, and says what it wanted', async (words, wanted) => {
    expect(await ending(words.split(' '))).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(`stdin did not end.*${wanted}`),
    });
  });

  it.each(
    [...COMMANDS]
      .filter(([words]) => ![...SERVERS, ...ASKED_TO_WAIT].includes(words))
      .sort(([a], [b]) => LAST.indexOf(a) - LAST.indexOf(b)),
  )('`%s` ends, and names what it lacks', async (words, command) => {
    const has = (flag: string) => command.options.some(({ long }) => long === flag);
    const json = has('--json') ? ['--json'] : [];
    const { code, stdout, stderr } = await ending([
      ...words.split(' '),
      ...argumentsOf(words, command),
      ...json,
    ]);
    expect([0, 1, 2, 3]).toContain(code);
    expect(stderr).not.toContain('Add --help');
    expect(stderr).toContain(NAMES[words] ?? '');
    if (/terminal/.test(stderr)) expect(has(/(--[a-z-]+)\.$/m.exec(stderr)?.[1] ?? '')).toBe(true);
    if (has('--json') && words !== 'audit export') expect(typeof JSON.parse(stdout)).toBe('object');
  });
});
