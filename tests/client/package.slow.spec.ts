import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { manifestOf, ROOT } from '../../scripts/workspaces.js';
import { installed, link } from '../shipping/links.js';
import { runToEnd } from '../support/processes.js';
import { useFolders } from '../support/terminal.js';
import { action, compile, object } from './compile.js';
import { json, useMocks } from './mock.js';
import { installInto, npm } from './outside.js';

const folder = useFolders();
const mock = useMocks();
const { bin, dependencies, version } = manifestOf(ROOT);

/** The command as `npm pack` ships it, outside the checkout. */
function stagedCommand(): string {
  const root = folder();
  execFileSync(process.execPath, ['scripts/stage.js', root], { cwd: ROOT });
  for (const file of ['package.json', bin.tokenward]) cpSync(join(ROOT, file), join(root, file));
  for (const name of Object.keys(dependencies)) link(join(root, 'node_modules'), name, installed(name));
  return join(root, bin.tokenward);
}
const command = stagedCommand();

const PROGRAM = `
import { Tokenward } from '@tokenward/client';
import type { Actions } from './actions.js';
void new Tokenward<Actions>().call('notes/add', { title: 'a' }).then(({ title }) => console.log(title.length));
`;

it.each([
  // Packing would build again, under the feet of other suites.
  [
    'a clone',
    (to: string) => npm(ROOT, 'pack', '-w', 'packages/client', '--ignore-scripts', '--pack-destination', to),
  ],
  [
    'an installed tokenward',
    (to: string) => execFileSync(process.execPath, [command, 'client'], { cwd: to }),
  ],
])('comes from %s, installs alone, and works by import and by require', async (_, packInto) => {
  const project = folder({ 'module.mts': PROGRAM, 'common.cts': PROGRAM });
  packInto(project);
  installInto(project, `./tokenward-client-${version}.tgz`);
  expect(readdirSync(join(project, 'node_modules/@tokenward'))).toEqual(['client']);

  const workspace = json({ workspace: 'acme' });
  const done = json({ status: 'succeeded', result: { title: 'four' } });
  const listed = json({ items: [action('notes/add', object({ title: { type: 'string' } }))] });
  const { url, received } = await mock(workspace, listed, workspace, done, workspace, done);
  const env = { TOKENWARD_URL: url, TOKENWARD_TOKEN: 'twk_test' };
  expect(await runToEnd([command, 'types', '--out', 'actions.ts'], env, project)).toMatchObject({
    code: 0,
    stderr: 'Wrote the types of 1 Action to actions.ts.\n',
  });
  expect(received[1]!.line).toBe('GET /v1/workspaces/acme/actions');

  expect(compile(project, { noEmit: false })).toBe('');
  for (const program of ['module.mjs', 'common.cjs'])
    expect(await runToEnd([program], env, project)).toMatchObject({ code: 0, stdout: '4\n' });
});
