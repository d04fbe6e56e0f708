// One reader follows the manual from the quickstart on, with an embedded installation in a home folder of their own.
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { Client as McpClient, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { type StandIn, startStandIn } from '@tokenward/stand-in';
import { parse } from 'shell-quote';
import { SERVER_URL, startRemote } from '../remote/servers.js';
import { Client } from '../support/client.js';
import { OWNER } from '../support/installation.js';
import { BASE_ENV, type Child, CLI, freePort, inRepo, start, until } from '../support/processes.js';
import { useFolders, withTerminal } from '../support/terminal.js';
import { EXAMPLES, TASKS } from './examples.js';
import { blocksOf } from './pages.js';
import { typeIn } from './reader.js';

const COLLEAGUE = { ...OWNER, email: 'colleague@example.com' };
const ISSUE = { owner: 'acme', repo: 'widgets', title: 'Hello' };

const home = useFolders()();
const url = `http://localhost:${await freePort()}`;
const env = { ...BASE_ENV, HOME: home, PATH: `${home}/node_modules/.bin:${BASE_ENV.PATH}` };
const anyone = new Client(url);
const taken = new Set<string>();
let [standIn, up, owner, agent, token]: [StandIn, Child, Client, Client, string] = [] as never;

type Edits = Record<string, string>;

/** A block, with the reader's own values in place of the page's. */
function example(section: string, edits: Edits = {}, nth = 0): string {
  taken.add(`${section} ${nth}`);
  return Object.entries(edits).reduce((text, [shown, own]) => {
    expect(text).toContain(shown);
    return text.replaceAll(shown, () => own);
  }, blocksOf(section)[nth]!.text);
}

function keysFor(question: string): string {
  if (question.startsWith('Your email')) return `${OWNER.email}\r`;
  if (question.startsWith('Password')) return `${OWNER.password}\r`;
  if (question === 'Send these writes?') return '\x1b[B\r';
  return question.includes('?') ? 'y' : `${token}\r`;
}

const type = (script: string, more = {}) =>
  typeIn(script, { cwd: home, env: { ...env, TOKENWARD_URL: url, ...more } }, keysFor);
const follow = (...which: Parameters<typeof example>) => type(example(...which));
const save = (name: string, text: string) => writeFileSync(join(home, name), text);
const read = (name: string) => readFileSync(join(home, name), 'utf8');
const list = async (path: string) => (await owner.ok('GET', path)).items;
const signIn = async (account: object) =>
  new Client(url, (await anyone.ok('POST', '/v1/sessions', account)).token);
const keyIn = (screen: string) => new Client(url, /twk_[\w-]+/.exec(screen)![0]);

async function startUp() {
  up = start([CLI, 'up', '--port', new URL(url).port], { ...env, ...standIn.env }, home);
  await up.said('Tokenward is up');
}

withTerminal('the manual', () => {
  beforeAll(async () => {
    for (const name of ['node_modules', 'packages']) symlinkSync(inRepo(name), join(home, name));
    standIn = await startStandIn();
    await startUp();
    await anyone.ok('POST', '/v1/invitations/acceptance', { token: /#(\S+)/.exec(up.stderr)![1], ...OWNER });
    owner = await signIn(OWNER);
  });
  afterAll(async () => {
    await up.stop();
    await standIn.close();
  });

  it("leads from nothing to an agent's approved write", async () => {
    token = standIn.github.issueToken(['repo']);
    const screen = await follow('docs/quickstart.md#the-same-from-a-terminal', {
      OWNER: 'acme',
      REPO: 'widgets',
    });
    expect(screen).not.toContain('nobody has reviewed');
    expect(standIn.github.writes).toHaveLength(1);

    agent = keyIn(screen);
    const edits = { 'http://localhost:7400': url, 'twk_…': agent.token! };
    const line = parse(example('docs/quickstart.md#3-copy-one-line-into-your-agent', edits)) as string[];
    const [address, , header] = line.slice(-3);
    const requestInit = { headers: [header!.split(': ') as [string, string]] };
    const mcp = new McpClient({ name: 'agent', version: '1' });
    await mcp.connect(new StreamableHTTPClientTransport(new URL(address!), { requestInit }));
    const held = await mcp.callTool({ name: 'github__create-issue', arguments: ISSUE });
    const { operation_id } = held._meta!['tokenward/operation'] as { operation_id: string };
    expect(standIn.github.writes).toHaveLength(1);

    await follow('docs/cli.md#the-command-line', {
      'https://tokenward.example.com': url,
      OPERATION: operation_id,
    });
    const done = await mcp.callTool({ name: 'wait_for_operation', arguments: { operation_id } });
    await mcp.close();
    expect([done.structuredContent, standIn.github.writes.length]).toMatchObject([{ outcome: 'done' }, 2]);
    expect(await follow('docs/troubleshooting.md#troubleshooting')).toContain('The account is stand-in');
  });

  it('calls Actions from a script, with curl and with the typed client', async () => {
    token = await standIn.cloudflare.issueToken(['zone.read', 'dns.read']);
    await type(
      'tokenward install cloudflare; tokenward connect cloudflare cloudflare --token --allow-writes',
    );
    expect(await follow('docs/cli.md#calling-and-approving')).toContain('example.com');
    const key = keyIn(await follow('docs/agents.md#or-make-a-key')).token!;
    expect(await type(example('docs/api.md#the-http-api'), { TOKENWARD_TOKEN: key })).toContain(
      '"succeeded"',
    );

    await follow('docs/client.md#install');
    const edits = { 'npm install': 'test -f', 'https://tokenward.example.com': url, 'twk_…': key };
    await follow('docs/client.md#install', edits, 1);
    expect(read('src/actions.ts')).toContain('cloudflare/list-zones');
  });

  it('makes rules that decide writes', async () => {
    await follow('docs/rules.md#rules', { 'OWNER/REPO': 'acme/widgets' });
    const comment = await agent.call('github/add-comment', {
      owner: 'acme',
      repo: 'widgets',
      number: 1,
      body: 'Hi',
    });
    expect(comment).toMatchObject({ status: 'succeeded', write_counts: { sent: 1 } });

    const { key, id: key_id } = await owner.ok('POST', 'W/keys', { name: 'Certificates' });
    const rule = JSON.parse(example('docs/rules.md#what-a-rule-can-say'));
    await owner.ok('POST', 'W/rules', { ...rule, key_id, password: OWNER.password });
    const add = (name: string) =>
      new Client(url, key).call('cloudflare/create-dns-record', {
        zone_id: 'example.com',
        record: { type: 'TXT', name, content: '"proof"' },
      });
    expect((await add('_acme-challenge.example.com')).status).toBe('succeeded');
    expect((await add('www.example.com')).status).toBe('waiting');
  });

  it('adds webhooks, an OAuth client and a provider', async () => {
    for (const section of ['docs/notices.md#webhooks', 'docs/notices.md#the-audit-log']) {
      const { id } = await owner.ok('POST', 'W/webhooks', JSON.parse(example(section)));
      await owner.ok('DELETE', `W/webhooks/${id}`);
    }
    const client = example('docs/providers.md#registering-an-oauth-client', { '…': 'from-github' });
    await owner.ok('PUT', '/v1/providers/github/client', JSON.parse(client));

    const notes = JSON.parse(example('docs/own-providers.md#the-file'));
    notes.scopes['notes.write'].routes[0].cases = [JSON.parse(example('docs/own-providers.md#titles'))];
    const post = { security: [{ oauth: ['notes.read'] }] };
    save('notes.json', JSON.stringify(notes));
    save('openapi.yaml', JSON.stringify({ openapi: '3.0.0', paths: { '/v1/search': { post } } }));
    save('review.mjs', example('docs/own-providers.md#routes-from-a-description', {}, 1));
    await follow('docs/own-providers.md#routes-from-a-description');
    expect(JSON.parse(read('notes.json')).route_table).toEqual(['POST /v1/search read notes.read']);
    await follow('docs/own-providers.md#adding-a-provider');
  });

  it('imports an OpenAPI description and an MCP server', async () => {
    token = 'pasted-0123456789abcdef';
    save('openapi.yaml', read('node_modules/@figma/rest-api-spec/openapi/openapi.yaml'));
    expect(await follow('docs/importing.md#importing-from-openapi')).toContain('Saved personal-access-token');

    const remote = await startRemote(standIn, 'v2 with JSON', 'token');
    remote.issuer.access.add(token);
    const edits = { 'https://mcp.example.com/mcp': SERVER_URL };
    try {
      await type(example('docs/remote-mcp.md#remote-mcp-servers', edits), standIn.env);
      expect((await owner.call('notes/list-notes', {})).status).toBe('succeeded');
    } finally {
      remote.close();
    }
    const { description, integrations, request } = JSON.parse(example('docs/remote-mcp.md#importing', edits));
    expect(JSON.parse(read('notes/actions/add-note.json'))).toMatchObject({
      ...{ description, integrations },
      request: { ...request, digest: expect.any(String) },
    });
    expect(read('notes/shimpz.toml')).toContain(example('docs/remote-mcp.md#the-credential', edits));
  });

  it('lets a colleague in, and removes them', async () => {
    const invitation = /#(\S+)/.exec(await follow('docs/company.md#inviting-people'))![1];
    await anyone.ok('POST', '/v1/invitations/acceptance', { token: invitation, ...COLLEAGUE });
    await follow('docs/company.md#personal-accounts');
    await follow('docs/company.md#approvers');
    await follow('docs/company.md#two-accounts-for-one-assistant');
    const service = keyIn(await follow('docs/company.md#service-keys'));
    expect((await service.call('cloudflare/list-zones', {})).status).toBe('succeeded');

    const colleague = await signIn(COLLEAGUE);
    const connect = (path: string, token: string) =>
      colleague.ok('PUT', `W/assistants/${path}/token`, { token });
    await connect('github/integrations/github', standIn.github.issueToken(['repo']));
    await connect(
      'cloudflare-staging/integrations/cloudflare',
      await standIn.cloudflare.issueToken(['zone.read']),
    );
    const theirs = await colleague.newKey();
    const waiting = await theirs.call('github/create-issue', ISSUE);

    expect(await follow('docs/company.md#removing-a-colleague')).toMatch(
      /made stay:\s+cloudflare-staging .*only forgotten.*github github.*no approver left.*cloudflare/s,
    );
    expect(await theirs.refusal('GET', 'W/actions')).toBe('401 unauthenticated');
    expect((await owner.wait(waiting.id)).status).toBe('cancelled');
    await follow('docs/company.md#workspaces');
  });

  it('exports, verifies and follows the audit log', async () => {
    await follow('docs/audit.md#the-audit-log');
    expect(read('audit.csv')).toContain('person.removed');
    const [head] = /\d+:[0-9a-f]{64}/.exec(await type('tokenward audit verify'))!;
    await follow('docs/audit.md#verifying-it', { HEAD: head });

    const key = (await owner.newKey({ audit: true })).token!;
    const untilCaughtUp = '>> followed.jsonl & until [ -s audit.cursor ]; do sleep 1; done; kill $!';
    await follow('docs/audit.md#following-it', { 'twk_…': key, '>> audit.jsonl': untilCaughtUp });
    expect(read('followed.jsonl')).toContain('"sequence":1,');
    const page = await type(example('docs/audit.md#following-it-over-http'), { TOKENWARD_TOKEN: key });
    expect(JSON.parse(page).items[0].sequence).toBe(42);
  });

  it('backs up, upgrades, and goes back to the backup', async () => {
    await up.stop();
    await follow('docs/backup.md#embedded');
    await startUp();
    expect(await follow('docs/upgrading.md#upgrading-tokenward')).toContain('is ready');
    await follow('docs/upgrading.md#upgrading-an-assistant');
    const later = await owner.newKey();

    await up.stop();
    await follow('docs/backup.md#embedded', {}, 1);
    await startUp();
    owner = await signIn(OWNER);
    await type('tokenward login');
    expect(await later.refusal('GET', 'W/actions')).toBe('401 unauthenticated');
    expect((await owner.call('cloudflare/list-zones', {})).status).toBe('succeeded');
    await until(async () => (await list('W/audit?type=workspace.restored')).length > 0);
    expect(await follow('docs/audit.md#following-it', {}, 1)).toContain('workspace.restored');
  });

  it('pauses, revokes and resumes in an incident', async () => {
    const call = { assistant: 'cloudflare', action: 'list-zones', input: {} };
    await follow('docs/incidents.md#1-pause');
    expect(await owner.refusal('POST', 'W/operations', call)).toBe('409 paused');
    expect(await follow('docs/incidents.md#2-see-what-was-written')).toContain('create-issue');
    expect(await follow('docs/incidents.md#3-revoke')).toContain('only forgotten');
    await follow('docs/incidents.md#4-resume');
    expect(await owner.refusal('POST', 'W/operations', call)).toBe('409 integration_not_connected');
  });

  it('recovers an account', async () => {
    await up.stop();
    const password = (await follow('docs/sign-in.md#locked-out')).trim().split(/\s/).at(-1);
    await startUp();
    expect((await (await signIn({ ...OWNER, password })).ok('GET', '/v1/me')).email).toBe(OWNER.email);
  });

  it('has followed every block that examples.ts gives to this test', () => {
    const given = Object.entries(EXAMPLES).flatMap(([section, each]) =>
      each.flatMap((test, nth) => (test === TASKS ? `${section} ${nth}` : [])),
    );
    expect([...taken].sort()).toEqual(given.sort());
  });
});
