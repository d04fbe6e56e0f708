import { describe, expect, it } from '@jest/globals';
import { type Catalog, loadCatalog } from '@tokenward/catalog';
import type { ActionContract, HttpMethod, Manifest } from '@tokenward/contracts';
import { planCall } from './index.js';

const CATALOG = loadCatalog();

function plan(call: string, id: string, scopes: string[], action: object, catalog: Catalog = CATALOG) {
  const [method, url] = call.split(' ') as [HttpMethod, string];
  const manifest = {
    shimpz: { spec: 1 },
    network: { allowed_hosts: catalog.get(id)!.api_hosts },
    integrations: { [id]: { scopes } },
    stored_inputs: {},
  } as Manifest;
  const contract = {
    integrations: [id],
    stored_inputs: [],
    human_requests: [],
    ...action,
  } as unknown as ActionContract;
  return planCall(
    { type: 'fetch', method, url: `https://${url}`, headers: [] },
    { catalog, manifest, action: contract, authorization: 'approval' },
  );
}

/** For each scope that opens the call by itself: whether a read_only Action may make it, or it needs approval. */
function openings(id: string, call: string, catalog = CATALOG): string {
  const opens = (scope: string, action: object) => plan(call, id, [scope], action, catalog).ok;
  return Object.keys(catalog.get(id)!.scopes)
    .flatMap((scope) => {
      if (opens(scope, { effect: 'read_only' })) return scope;
      if (opens(scope, { effect: 'mutating' })) return `${scope}(ungated)`;
      return opens(scope, { effect: 'mutating', human_requests: ['approval'] }) ? `${scope}(approval)` : [];
    })
    .join(' ');
}

const REPO = 'api.github.com/repos/o/r';
const EVENTS = 'www.googleapis.com/calendar/v3/calendars/a%40example.com/events';
const FILES = 'www.googleapis.com/drive/v3/files';
const GMAIL = 'gmail.googleapis.com/gmail/v1/users/me';
const ME = 'graph.microsoft.com/v1.0/me';
const PROJECT = 'gitlab.com/api/v4/projects/7';

const OPEN: Record<string, [call: string, scopes: string][]> = {
  github: [
    ['GET api.github.com/user', 'read.user'],
    ['GET api.github.com/user/orgs', 'read.org'],
    [`GET ${REPO}/issues?state=open`, 'public_repo repo'],
    [`GET ${REPO}/issues/1`, 'public_repo repo'],
    [`GET ${REPO}/issues/1/comments`, 'public_repo repo'],
    [`GET ${REPO}/pulls`, 'public_repo repo'],
    [`GET ${REPO}/pulls/1`, 'public_repo repo'],
    [`POST ${REPO}/issues`, 'public_repo(approval) repo(approval)'],
    [`POST ${REPO}/issues/1/comments`, 'public_repo(approval) repo(approval)'],
  ],
  google: [
    [`GET ${EVENTS}`, 'calendar.readonly calendar.events.readonly calendar.events'],
    ['POST www.googleapis.com/calendar/v3/freeBusy', 'calendar.readonly'],
    [`DELETE ${EVENTS}/e`, 'calendar.events(approval)'],
    [`GET ${FILES}`, 'drive.metadata.readonly drive.readonly drive.file'],
    [`GET ${FILES}/f/export`, 'drive.readonly drive.file'],
    [`PATCH ${FILES}/f`, 'drive.file(approval)'],
    [`GET ${GMAIL}/messages/m`, 'gmail.readonly gmail.modify'],
    [`POST ${GMAIL}/messages/send`, 'gmail.send(approval)'],
    [`POST ${GMAIL}/messages/m/trash`, 'gmail.modify(approval)'],
  ],
  slack: [
    ['GET slack.com/api/conversations.list', 'channels.read'],
    ['POST slack.com/api/conversations.history', 'channels.history'],
    ['GET slack.com/api/users.info', 'users.read'],
    ['POST slack.com/api/chat.postMessage', 'chat.write(approval)'],
    ['GET slack.com/api/chat.postMessage?text=hi', 'chat.write(approval)'],
    ['GET slack.com/api/reactions.add', 'reactions.write(approval)'],
  ],
  microsoft: [
    [`GET ${ME}`, 'user.read'],
    [`GET ${ME}/messages/AAMk%3D`, 'mail.read'],
    [`POST ${ME}/sendMail`, 'mail.send(approval)'],
    [`GET ${ME}/calendarView`, 'calendars.read calendars.readwrite'],
    [`POST ${ME}/events`, 'calendars.readwrite(approval)'],
    [`GET ${ME}/drive/items/i/children`, 'files.read files.readwrite'],
    [`PUT ${ME}/drive/items/i/content`, 'files.readwrite(approval)'],
  ],
  gitlab: [
    ['GET gitlab.com/api/v4/user', 'read_user'],
    [`GET ${PROJECT}/issues/1`, 'read_api api'],
    [`GET ${PROJECT}/merge_requests/1/diffs`, 'read_api api'],
    [`POST ${PROJECT}/issues/1/notes`, 'api(approval)'],
  ],
};

const SHUT: Record<string, string[]> = {
  github: [
    `GET ${REPO}`,
    `DELETE ${REPO}`,
    `GET ${REPO}/hooks`,
    `GET ${REPO}/issues/events`,
    `PATCH ${REPO}/issues/comments`,
    `PUT ${REPO}/pulls/1/merge`,
    `POST ${REPO}/keys`,
    'POST api.github.com/graphql',
    'DELETE api.github.com/applications/id/token',
  ],
  google: [
    `DELETE ${FILES}/trash`,
    `POST ${FILES}/f/permissions`,
    `POST ${EVENTS}/watch`,
    'POST www.googleapis.com/batch/drive/v3',
    'POST www.googleapis.com/oauth2/v4/token',
    'GET gmail.googleapis.com/drive/v3/files',
    'GET gmail.googleapis.com/gmail/v1/users/other/messages',
    `POST ${GMAIL}/messages/batchDelete`,
    `POST ${GMAIL}/drafts/send`,
    `POST ${GMAIL}/settings/filters`,
  ],
  slack: [
    'GET slack.com/api/auth.revoke',
    'POST slack.com/api/oauth.v2.access',
    'GET slack.com/api/conversations.archive',
    'GET slack.com/api/CHAT.POSTMESSAGE',
  ],
  microsoft: [
    'POST graph.microsoft.com/v1.0/$batch',
    'GET graph.microsoft.com/v1.0/users/other/messages',
    'GET graph.microsoft.com/beta/me',
    `POST ${ME}/drive/items/i/createLink`,
    `POST ${ME}/messages/m/forward`,
  ],
  gitlab: [
    'GET gitlab.com/api/v4/projects/group%2Fname/issues',
    'GET gitlab.com/api/v4/projects/name/issues',
    `GET ${PROJECT}/variables`,
    `POST ${PROJECT}/access_tokens`,
    `PUT ${PROJECT}/merge_requests/1/merge`,
    `DELETE ${PROJECT}/issues/1`,
    'POST gitlab.com/api/graphql',
    'POST gitlab.com/oauth/token',
  ],
};

describe.each(Object.keys(OPEN))('the routes of %s', (id) => {
  it.each(OPEN[id]!)('open %s to %s', (call, scopes) => expect(openings(id, call)).toBe(scopes));
  it.each(SHUT[id]!)('open %s to no scope', (call) => expect(openings(id, call)).toBe(''));
});

it('counts a write by GET as one even when no Integration is used', () => {
  const verdict = plan('GET slack.com/api/chat.postMessage', 'slack', [], {
    integrations: [],
    effect: 'mutating',
  });
  expect(verdict).toMatchObject({ call: { mayWrite: true, integration: undefined } });
});

it.each([
  ['github', 'api.github.com/applications/id/token', 'api.github.com/applications/id/other'],
  ['slack', 'slack.com/api/auth.revoke', 'slack.com/api/auth.test'],
  ['gitlab', 'gitlab.com/oauth/Token.json', 'gitlab.com/oauth/other'],
])("keeps a careless wildcard from %s's endpoint %s", (id, endpoint, neighbour) => {
  const routes = ['/*/*', '/*/*/*'].map((path) => ({ method: 'POST', path, access: 'read' }) as const);
  const catalog = new Map([[id, { ...CATALOG.get(id)!, scopes: { all: { description: 'All.', routes } } }]]);
  expect(openings(id, `POST ${neighbour}`, catalog)).toBe('all');
  expect(openings(id, `POST ${endpoint}`, catalog)).toBe('');
});
