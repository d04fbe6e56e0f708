import { randomUUID } from 'node:crypto';
import { expect, it } from '@jest/globals';
import { ManualClient } from '../mcp/sign-in.js';
import { Client } from '../support/client.js';
import { useWorld } from '../support/world.js';

const world = useWorld();

// Each person calls twice: signed in, and with the token that `tokenward login` stores. Only the owner, the member and
// the key belong to the workspace in the path.
const PEOPLE = ['owner', 'member', 'outsider', 'operator'];
const withStored = (...people: string[]) => people.flatMap((person) => [person, `stored ${person}`]);
const MEMBERS = withStored('owner', 'member');

/** Written out apart from the Controller's own table, so that a change to either is seen. */
const EXPECTED: [callers: string[], routes: string[]][] = [
  [
    ['stranger', 'oauth', 'key', 'foreign key', ...withStored(...PEOPLE)],
    [
      'GET /healthz',
      'GET /readyz',
      'POST /v1/sessions',
      'GET /v1/sso',
      'POST /v1/sso/flows',
      'POST /v1/sso/sessions',
      'POST /v1/terminal-sign-ins',
      'POST /v1/terminal-sign-ins/collection',
      'POST /v1/invitations/check',
      'POST /v1/invitations/acceptance',
      'GET /.well-known/oauth-protected-resource',
      'GET /.well-known/oauth-protected-resource/mcp',
      'GET /.well-known/oauth-authorization-server',
      'POST /oauth/register',
      'GET /oauth/authorize',
      'POST /oauth/token',
      'POST /oauth/revoke',
    ],
  ],
  [
    withStored(...PEOPLE),
    [
      'GET /v1/me',
      'GET /v1/me/factors',
      'GET /v1/providers',
      'GET /v1/bundled-assistants',
      'DELETE /v1/sessions/current',
    ],
  ],
  [
    PEOPLE,
    [
      'PUT /v1/me/password',
      'POST /v1/me/sign-in',
      'POST /v1/me/sign-in/completion',
      'POST /v1/me/sso',
      'POST /v1/me/sso/completion',
      'POST /v1/terminal-sign-ins/check',
      'POST /v1/terminal-sign-ins/confirmation',
      'POST /v1/me/totp',
      'POST /v1/me/totp/confirmation',
      'POST /v1/me/totp/removal',
      'POST /v1/me/passkeys',
      'POST /v1/me/passkeys/challenge',
      'POST /v1/me/passkeys/removal',
      'POST /v1/client-requests/check',
      'POST /v1/client-requests/refusal',
      'GET /oauth/callback',
      'GET /oauth/callback-mcp',
    ],
  ],
  [
    ['oauth', 'key', 'foreign key'],
    ['GET /mcp', 'POST /mcp'],
  ],
  [['key', 'foreign key'], ['GET /v1/key']],
  [
    [...MEMBERS, 'key'],
    [
      'GET W/actions',
      'GET W/assistants',
      'GET W/assistants/{assistant}',
      'POST W/files',
      'GET W/files/{file}',
      'GET W/operations',
      'POST W/operations',
      'GET W/operations/{id}',
      'POST W/operations/{id}/cancel',
    ],
  ],
  [
    MEMBERS,
    [
      'GET W/activity',
      'GET W/inbox',
      'GET W/operations/{id}/logs',
      'GET W/runtime',
      'GET W/rules',
      'GET W/revocations',
      'GET W/mail',
      'GET W/audit',
      'GET W/audit/export',
      'POST W/audit/verify',
      'GET W/people',
      'GET W/domains',
      'GET W/keys',
      'DELETE W/keys/{id}',
      'POST W/assistants',
      'PUT W/assistants/{assistant}',
      'DELETE W/assistants/{assistant}',
      'GET W/assistants/{assistant}/versions',
      'POST W/reviews',
      'POST W/imports/openapi',
      'GET W/reviews/{digest}',
      'DELETE W/assistants/{assistant}/integrations/{provider}',
      'POST W/assistants/{assistant}/integrations/{provider}/check',
      'DELETE W/assistants/{assistant}/stored-inputs/{name}',
    ],
  ],
  [
    ['owner', 'member'],
    [
      'POST W/keys',
      'POST W/client-requests/approval',
      'PUT W/mail',
      'POST W/imports/mcp',
      'POST W/assistants/{assistant}/integrations/{provider}/authorization',
      'PUT W/assistants/{assistant}/integrations/{provider}/routes',
      'PUT W/assistants/{assistant}/integrations/{provider}/token',
      'PUT W/assistants/{assistant}/stored-inputs/{name}',
      'DELETE W/revocations/{id}',
      'POST W/operations/{id}/response',
      'POST W/operations/{id}/challenge',
      'POST W/operations/{id}/sign-in',
      'POST W/operations/{id}/settlement',
    ],
  ],
  [
    ['owner'],
    [
      'POST W/rules',
      'DELETE W/rules/{id}',
      'GET W/webhooks',
      'POST W/webhooks',
      'DELETE W/webhooks/{id}',
      'PUT W/people/{id}',
      'DELETE W/people/{id}',
      'PUT W/domains',
      'GET W/invitations',
      'POST W/invitations',
      'DELETE W/invitations/{invitation}',
    ],
  ],
  [
    withStored('operator'),
    ['GET /v1/operators', 'GET /v1/audit', 'GET /v1/audit/export', 'POST /v1/audit/verify'],
  ],
  [
    ['operator'],
    [
      'POST /v1/workspaces',
      'PUT /v1/providers/{provider}/client',
      'PUT /v1/providers/{provider}/scopes',
      'DELETE /v1/providers/{provider}/client',
      'PUT /v1/providers/{provider}',
      'DELETE /v1/providers/{provider}',
      'POST /v1/operators',
      'DELETE /v1/operators/{id}',
    ],
  ],
];

async function everyKindOfCaller(): Promise<Record<string, Client>> {
  const [here, elsewhere] = [world.owner.workspace, await world.newWorkspace()];
  const people = {
    owner: await world.newPerson('owner'),
    member: await world.newPerson('member'),
    outsider: await world.newPerson('owner', elsewhere),
    operator: await world.newPerson('owner', elsewhere),
  };
  await world.owner.ok('POST', '/v1/operators', { email: people.operator.account.email });
  const { access_token } = await (await ManualClient.register(world.platform.url)).signIn(world.owner);
  const callers: Record<string, Client> = {
    oauth: new Client(world.platform.url, access_token, here),
    stranger: world.anyone,
    key: world.agent,
    'foreign key': (await elsewhere.newKey()).in(here),
  };
  for (const [name, person] of Object.entries(people)) {
    callers[name] = person.in(here);
    callers[`stored ${name}`] = await world.signIn({ ...person.account, stored: true });
  }
  return callers;
}

it('lets each kind of caller into exactly its routes, and hides a workspace from all outside it', async () => {
  const callers = await everyKindOfCaller();
  const { paths } = await world.anyone.ok('GET', '/openapi.json');
  const routes = Object.entries<object>(paths)
    .flatMap(([path, methods]) =>
      Object.keys(methods).map(
        (method) => `${method.toUpperCase()} ${path.replace('/v1/workspaces/{workspace}', 'W')}`,
      ),
    )
    .sort((a, b) => Number(a.endsWith('/current')) - Number(b.endsWith('/current')));

  const admitted: Record<string, string[]> = {};
  for (const route of routes) {
    const [method, path] = route
      .replace('{id}', randomUUID())
      .replace(/\{\w+\}/g, 'probe')
      .split(' ') as [string, string];
    const isAdmitted = async (name: string) => {
      const { status, body } = await callers[name]!.send(method, path);
      const hidden = status === 404 && body.detail === 'There is no such workspace.';
      expect([route, name, status < 500]).toEqual([route, name, true]);
      expect([route, name, status === 401, hidden]).toEqual([
        route,
        name,
        name === 'stranger' && !EXPECTED[0]![1].includes(route),
        path.startsWith('W') && /outsider|operator|foreign/.test(name),
      ]);
      return status === 401 || status === 403 || hidden ? [] : name;
    };
    admitted[route] = (await Promise.all(Object.keys(callers).map(isAdmitted))).flat().sort();
  }
  expect(admitted).toEqual(
    Object.fromEntries(
      EXPECTED.flatMap(([names, routes]) => routes.map((route) => [route, names.toSorted()])),
    ),
  );
  expect((await world.owner.in('nowhere').send('GET', 'W/keys')).body.detail).toBe(
    'There is no such workspace.',
  );
});
