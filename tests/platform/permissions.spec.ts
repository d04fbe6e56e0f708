import { randomUUID } from 'node:crypto';
import { expect, it } from '@jest/globals';
import { APPROVE, unique, useDesk } from '../company/desk.js';
import { ManualClient } from '../mcp/sign-in.js';
import { Client } from '../support/client.js';
import { until } from '../support/processes.js';
import { useWorld } from '../support/world.js';

const world = useWorld();
const company = useDesk(world);

// Each person calls twice: signed in, and with the token that `tokenward login` stores. The outsider, the operator
// and the foreign key do not belong to the workspace in the path.
const PEOPLE = ['owner', 'member', 'user', 'outsider', 'operator'];
const withStored = (...people: string[]) => people.flatMap((person) => [person, `stored ${person}`]);
const MEMBERS = withStored('owner', 'member');
const INSIDERS = [...MEMBERS, ...withStored('user')];
const KEYS = ['key', 'service key'];

/** Written out apart from the Controller's own table, so that a change to either is seen. */
const EXPECTED: [callers: string[], routes: string[]][] = [
  [
    ['stranger', 'oauth', ...KEYS, 'audit key', 'foreign key', ...withStored(...PEOPLE)],
    [
      'GET /healthz',
      'GET /readyz',
      'POST /v1/sessions',
      'GET /v1/sso',
      'POST /v1/sso/flows',
      'POST /v1/sso/flows/abandonment',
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
      'DELETE /v1/sessions/others',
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
    ['oauth', ...KEYS, 'foreign key'],
    ['GET /mcp', 'POST /mcp'],
  ],
  [[...KEYS, 'audit key', 'foreign key'], ['GET /v1/key']],
  [
    [...INSIDERS, ...KEYS],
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
    INSIDERS,
    [
      'GET W/inbox',
      'GET W/operations/{id}/logs',
      'GET W/rules',
      'GET W/revocations',
      'GET W/mail',
      'GET W/keys',
      'GET W/connections',
      'DELETE W/keys/{id}',
      'PUT W/keys/{id}/pause',
      'DELETE W/assistants/{assistant}/integrations/{provider}',
      'POST W/assistants/{assistant}/integrations/{provider}/check',
      'DELETE W/assistants/{assistant}/stored-inputs/{name}',
    ],
  ],
  [
    ['owner', 'member', 'user'],
    [
      'POST W/keys',
      'DELETE W/keys/{id}/pause',
      'POST W/client-requests/approval',
      'PUT W/mail',
      'POST W/assistants/{assistant}/integrations/{provider}/authorization',
      'PUT W/assistants/{assistant}/integrations/{provider}/routes',
      'PUT W/assistants/{assistant}/integrations/{provider}/token',
      'PUT W/assistants/{assistant}/stored-inputs/{name}',
      'DELETE W/revocations/{id}',
      'POST W/operations/{id}/response',
      'POST W/operations/{id}/challenge',
      'POST W/operations/{id}/sign-in',
      'POST W/operations/{id}/settlement',
      'POST W/rules',
      'DELETE W/rules/{id}',
    ],
  ],
  [
    [...MEMBERS, 'audit key'],
    ['GET W/audit', 'GET W/audit/export', 'POST W/audit/verify'],
  ],
  [
    MEMBERS,
    [
      'GET W/activity',
      'GET W/runtime',
      'GET W/people',
      'GET W/domains',
      'POST W/assistants',
      'PUT W/assistants/{assistant}',
      'GET W/assistants/{assistant}/versions',
      'POST W/reviews',
      'POST W/imports/openapi',
      'GET W/reviews/{digest}',
      'DELETE W/assistants/{assistant}',
    ],
  ],
  [['owner', 'member'], ['POST W/imports/mcp']],
  [withStored('owner'), ['PUT W/pause', 'PUT W/assistants/{assistant}/pause', 'POST W/revocations']],
  [
    ['owner'],
    [
      'PUT W',
      'DELETE W',
      'DELETE W/pause',
      'DELETE W/assistants/{assistant}/pause',
      'PUT W/assistants/{assistant}/approvers',
      'PUT W/assistants/{assistant}/integrations/{provider}',
      'PUT W/assistants/{assistant}/stored-inputs/{name}/mode',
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
    user: await world.newPerson('user'),
    outsider: await world.newPerson('owner', elsewhere),
    operator: await world.newPerson('owner', elsewhere),
  };
  await world.owner.ok('POST', '/v1/operators', { email: people.operator.account.email });
  const { access_token } = await (await ManualClient.register(world.platform.url)).signIn(world.owner);
  const callers: Record<string, Client> = {
    oauth: new Client(world.platform.url, access_token, here),
    stranger: world.anyone,
    key: world.agent,
    'service key': await world.owner.newKey({ service: true }),
    'audit key': await world.owner.newKey({ audit: true }),
    'foreign key': (await elsewhere.newKey()).in(here),
  };
  for (const [name, person] of Object.entries(people)) {
    callers[name] = person.in(here);
    callers[`stored ${name}`] = await world.signIn({ ...person.account, stored: true });
  }
  return callers;
}

it('lets each kind of caller into exactly its routes, and hides a workspace from all outside it', async () => {
  let callers = await everyKindOfCaller();
  const desk = await company.install({ cloudflare: true, key: true });
  const { paths } = await world.anyone.ok('GET', '/openapi.json');
  const routes = Object.entries<object>(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map(
      (method) => `${method.toUpperCase()} ${path.replace('/v1/workspaces/{workspace}', 'W')}`,
    ),
  );

  const admitted: Record<string, string[]> = {};
  for (const route of routes) {
    // A user may give and end only personal credentials, so these name two of them.
    const [method, path] = route
      .replace('{id}', randomUUID())
      .replace('{assistant}/integrations/{provider}', `${desk.id}/integrations/cloudflare`)
      .replace('{assistant}/stored-inputs/{name}', `${desk.id}/stored-inputs/key`)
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
    // Sessions go last, as they may end their people's stored tokens.
    const others = await Promise.all(
      Object.keys(callers).flatMap((name) => (PEOPLE.includes(name) ? [] : isAdmitted(name))),
    );
    admitted[route] = [...others, ...(await Promise.all(PEOPLE.map(isAdmitted)))].flat().sort();
    if (route.startsWith('DELETE /v1/sessions')) callers = await everyKindOfCaller();
  }
  await world.owner.ok('DELETE', 'W/pause');
  expect(admitted).toEqual(
    Object.fromEntries(
      EXPECTED.flatMap(([names, routes]) => routes.map((route) => [route, names.toSorted()])),
    ),
  );
  expect((await world.owner.in('nowhere').send('GET', 'W/keys')).body.detail).toBe(
    'There is no such workspace.',
  );
});

it("lets each kind of key, over MCP, use its own person's account and follow its own operations", async () => {
  const desk = await company.install({ cloudflare: true });
  await desk.enter(world.owner);
  const user = await company.person();
  await desk.connect(user);
  const { id: operation_id } = await desk.call(user.agent, 'notes');
  const paused = await company.person();
  await paused.ok('PUT', `W/keys/${paused.keyId}/pause`);
  const { access_token } = await (await ManualClient.register(world.platform.url)).signIn(user);
  const keys = {
    own: user.agent,
    oauth: new Client(world.platform.url, access_token),
    narrow: await user.newKey({ actions: [`${desk.id}/notes`] }),
    "owner's": world.agent,
    service: await world.owner.newKey({ service: true }),
    audit: await world.owner.newKey({ audit: true }),
    paused: paused.agent,
    foreign: await (await world.newWorkspace()).newKey(),
  };
  async function served(name: string, input: object): Promise<string[]> {
    const body = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: input } };
    const tries = Object.entries(keys).map(async ([who, key]) => {
      const { result } = (
        await key.send('POST', '/mcp', body, { accept: 'application/json', prefer: 'wait=45' })
      ).body;
      return result && !result.isError && !result.structuredContent?.['tokenward/operation'] ? who : [];
    });
    return (await Promise.all(tries)).flat();
  }
  const words = { words: 'mcp' };
  expect({
    shared: await served(`${desk.id}__notes`, words),
    personal: await served(`${desk.id}__zones`, words),
    personalByName: await served('call_action', { name: `${desk.id}__zones`, input: words }),
    described: await served('describe_action', { name: `${desk.id}__zones` }),
    followed: await served('wait_for_operation', { operation_id }),
  }).toEqual({
    shared: ['own', 'oauth', 'narrow', "owner's", 'service'],
    personal: ['own', 'oauth'],
    personalByName: ['own', 'oauth'],
    described: ['own', 'oauth', "owner's"],
    followed: ['own'],
  });
});

it("tells a webhook what its workspace's owners see, and no more", async () => {
  const elsewhere = await world.newWorkspace();
  const events = ['request.created', 'operation.ended', 'connection.broken', 'audit'];
  const heard = (path: string) =>
    world.standIn.requests.flatMap((request) => (request.path === path ? request.body.toString() : []));
  const desk = await company.install({ cloudflare: true });
  const user = await company.person();
  await desk.connect(user);
  const hooks = [world.owner, elsewhere].map(async (owner, index) => {
    const { id } = await owner.ok('POST', 'W/webhooks', {
      url: `https://api.example.com/${index}`,
      events,
    });
    return () => owner.ok('DELETE', `W/webhooks/${id}`);
  });
  const removals = await Promise.all(hooks);

  const words = unique('private');
  const { id } = (await user.respond(await desk.call(user.agent, 'add-record', words), APPROVE)).body;
  const ends = ['"type":"operation.ended"', '"type":"operation.succeeded"'];
  await until(async () =>
    ends.every((end) => heard('/0').some((body) => body.includes(end) && body.includes(id))),
  );
  await until(async () => heard('/1').length > 0);
  for (const remove of removals) await remove();
  expect(heard('/0').join()).not.toContain(words);
  expect(heard('/1').join()).not.toContain(id);
});
