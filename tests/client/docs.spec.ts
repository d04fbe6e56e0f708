import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { declarationsOf } from '../../apps/cli/src/client/declarations.js';
import { blocksOf } from '../manual/pages.js';
import { link } from '../shipping/links.js';
import { inRepo } from '../support/processes.js';
import { useFolders } from '../support/terminal.js';
import { action, compile, object } from './compile.js';

const folder = useFolders();
const string = { type: 'string' };

const AGREEMENT = `
import type * as api from '@tokenward/api';
import type * as client from '@tokenward/client';
export const operation = (given: api.Operation): client.Operation => given;
export const action = (given: api.Action): client.ActionInfo => given;
export const problem = (given: api.Problem): client.Problem => given;
export const event = (given: api.Webhook['events'][number]): client.WebhookEvent['type'] => given;
`;

const MISTAKES = `
import { Tokenward } from '@tokenward/client';
import type { Actions } from './actions.js';
const tokenward = new Tokenward<Actions>();
// @ts-expect-error
await tokenward.call('notes/remove', { title: '' });
// @ts-expect-error
await tokenward.call('notes/add', { title: 1 });
// @ts-expect-error
await tokenward.start('notes/add', { title: '', more: 1 });
// @ts-expect-error
(await tokenward.call('notes/add', { title: '' })).text;
(await new Tokenward().call('any/thing', { at: 'all' })).member;
`;

it("compiles the manual's examples and no mistake, with shapes that agree with the API's", () => {
  const examples = blocksOf('docs/client.md').filter(({ language }) => language === 'ts');
  expect(examples.length).toBeGreaterThan(4);
  const project = folder({
    ...Object.fromEntries(examples.map(({ text }, n) => [`example-${n}.ts`, text])),
    'package.json': '{"type": "module"}',
    'agreement.ts': AGREEMENT,
    'mistakes.ts': MISTAKES,
    'actions.ts': declarationsOf([
      action('notes/add', object({ title: string }), object({ id: string })),
      action('notes/transcribe', object({ scan: string }), object({ text: string })),
    ]),
  });
  for (const name of ['api', 'client'])
    link(join(project, 'node_modules'), `@tokenward/${name}`, inRepo(`packages/${name}`));
  expect(compile(project, { skipLibCheck: true })).toBe('');
});
