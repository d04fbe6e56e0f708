import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { TOTP } from 'otpauth';
import type { Step } from '../assistants/planner/lib/program.js';
import { project } from '../support/client.js';
import { CLI, runToEnd, start, until } from '../support/processes.js';
import { useFolders } from '../support/terminal.js';
import { OWNER, useOwnWorld } from '../support/world.js';
import { post, usePlanner } from '../writes/planner.js';
import { CALLED_BY, COMMANDS } from './cli-routes.js';

const world = useOwnWorld();
const { run, approve, written, records } = usePlanner(world);
const folderOf = useFolders();

/** The requests that each command has made with success, as a proxy before the Controller saw them. */
const seen = new Map<string, string[]>();
let running = '';
let isDown = false;
/** Shifts the log by an event, so that the same number has another hash, as in one that was restored and has grown. */
let isRestored = false;
const proxy = createServer((incoming, reply) => {
  if (isDown) return void incoming.socket.destroy();
  const { method, headers, url = '' } = incoming;
  const path = isRestored ? url.replace(/(?<=cursor=)\d+/, (cursor) => String(Number(cursor) - 1)) : url;
  const calls = seen.get(running);
  const onward = request(world.platform.url, { method, headers, path }, (answer) => {
    if (answer.statusCode! < 300)
      calls?.push(`${method} ${path.split('?')[0]!.replace(/^\/v1\/workspaces\/[^/]+/, 'W')}`);
    pipeline(answer, reply.writeHead(answer.statusCode!, answer.headers), () => undefined);
  });
  pipeline(incoming, onward, () => undefined);
});
let url: string;
beforeAll(async () => {
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  url = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
});
afterAll(() => proxy.close().closeAllConnections());

const as = (token?: string) => ({ TOKENWARD_URL: url, TOKENWARD_TOKEN: token, XDG_CONFIG_HOME: folderOf() });

/** `line` is split at spaces; `more` are single arguments. */
function cli(
  line: string,
  { more = [] as string[], stdin = '', env = as(world.owner.token) as NodeJS.ProcessEnv } = {},
) {
  running = [...COMMANDS.keys()].find((words) => `${line} `.startsWith(`${words} `))!;
  seen.set(running, seen.get(running) ?? []);
  return runToEnd([CLI, ...line.split(' '), ...more], env, undefined, stdin);
}

async function ok(...command: Parameters<typeof cli>) {
  const { code, stdout, stderr } = await cli(...command);
  if (code !== 0) throw new Error(`${command[0]} exited with ${code}: ${stderr}`);
  return stdout;
}
const data = async (line: string, options?: Parameters<typeof cli>[1]) =>
  JSON.parse(await ok(`${line} --json`, options));
const refusal = (code: number, text: string) => ({ code, stderr: expect.stringContaining(text) });
const inputOf = (program: Step[]) => ({
  more: ['--input', JSON.stringify({ program: JSON.stringify(program) })],
});

it('joins, logs in, changes factors, and logs out even when the server is down', async () => {
  const email = 'new@example.com';
  const link = (await ok('people invite')).trim().replace(world.platform.url, url);
  const env = { XDG_CONFIG_HOME: folderOf() };
  const first = { env, stdin: OWNER.password };
  expect(await data(`account join ${link} --email ${email} --password-stdin`, first)).toMatchObject({
    workspace: 'default',
  });
  const login = `login --url ${url} --email ${email} --password-stdin`;
  await ok(login, first);
  expect(await ok('account show', { env })).toMatch(/Token: +stored\n.*\nWorkspaces: +default \(user\)/);
  await ok('account change-password --password-stdin', {
    env,
    stdin: `${OWNER.password}\nanother long password\n`,
  });
  const person = { env, stdin: 'another long password\n' };
  await ok(login, person);

  const { token } = await data('session --password-stdin', person);
  const session = { ...person, env: as(token) };
  const totp = new TOTP({ secret: (await ok('account add-authenticator --password-stdin', session)).trim() });
  const code = async () => (
    await world.platform.clock.advance(30),
    totp.generate({ timestamp: world.platform.clock.now() })
  );
  await ok(`account confirm-authenticator ${await code()}`, session);
  const remove = 'account remove-authenticator --yes --password-stdin --code';
  expect(await cli(`${remove} ${await code()}`, person)).toMatchObject(refusal(1, 'tokenward session'));
  await ok(`${remove} ${await code()}`, session);
  expect((await data('account show', session)).factors.totp).toBe(false);
  await ok('account sign-out-others', session);
  expect((await cli('account show', { env })).code).toBe(1);
  await ok('logout', session);
  expect(await cli('account show --json', session)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('"unauthenticated"'),
  });

  const file = join(env.XDG_CONFIG_HOME, 'tokenward/login.json');
  expect(readFileSync(file, 'utf8')).not.toContain(token);
  isDown = true;
  const out = await cli('logout --json', { env }).finally(() => (isDown = false));
  expect([out.code, JSON.parse(out.stdout).ended, existsSync(file)]).toEqual([0, false, false]);
});

it('installs twice, reviews, rolls back and uninstalls', async () => {
  const stored = { env: as((await world.signIn({ ...OWNER, stored: true })).token) };
  const dir = folderOf(await project('notes'));
  expect(await cli(`assistants install ${dir} --dry-run`)).toMatchObject(
    refusal(0, 'Hosts: api.example.com'),
  );
  expect((await data('assistants list')).items).toMatchObject([{ id: 'planner' }]);
  await ok(`assistants install ${dir}`);
  const { digest } = await data(`assistants install ${dir} --as second`, stored);
  expect(await ok('assistants list')).toMatch(/second +1\.0\.0 +Notes +2 +login +no +no/);
  expect(await cli('assistants review second --yes', stored)).toMatchObject(refusal(1, '--password-stdin'));
  expect(await cli('assistants mode second login personal')).toMatchObject(
    refusal(1, 'warning: Nobody has reviewed second'),
  );
  await ok('assistants review second --yes');
  expect((await cli('assistants mode second login personal')).stderr).not.toContain('warning');
  expect((await data('assistants show second')).reviewed).toBe(true);

  const wider = (text: string) =>
    text.replace('1.0.0', '2.0.0').replace('["api.example.com"', '["api.example.com", "api.resend.com"');
  const upgrade = `assistants install ${folderOf(await project('notes', { 'shimpz.toml': wider }))} --as second`;
  await ok('connections connect second login --token', { stdin: 'user:secret-0123456789\n' });
  expect(await cli(upgrade)).toMatchObject(refusal(1, 'Add --yes'));
  await ok(`${upgrade} --yes`);
  expect(await ok('assistants versions second')).toMatch(/2\.0\.0 .* installed/);
  expect(await data(`assistants rollback second ${digest.slice(0, 8)} --yes`)).toMatchObject({
    id: 'second',
    version: '1.0.0',
  });
  expect(await cli('assistants uninstall second')).toMatchObject(refusal(1, 'Add --yes'));
  await ok('assistants uninstall second --yes');
  expect((await data('assistants list')).items).toMatchObject([{ id: 'notes' }, { id: 'planner' }]);
  expect(await ok('assistants list --bundled')).toContain('cloudflare');
  expect(await ok('actions list notes')).toMatch(/notes +add-note +mutating/);
  expect(await ok('actions show planner run')).toContain('"program"');
});

it('calls once for one idempotency key, and shows, approves, denies and cancels', async () => {
  const call = (more = '') => `invoke planner run --idempotency-key once${more}`;
  const plan = inputOf([post('a', { note: '\x9b2J\u202e' }), { file: 'made' }]);
  const id = (await ok(call(' --no-wait'), plan)).trim();
  expect(await cli(call(), plan)).toMatchObject({ ...refusal(3, `operations wait ${id}`), stdout: '' });
  expect((await cli(call(' --wait 1'), plan)).code).toBe(3);
  expect((await cli(`operations wait ${id} --timeout 1`)).code).toBe(3);
  expect(await ok('inbox')).toContain(id);
  const shown = await ok(`operations show ${id}`);
  expect(shown).toContain('note: "<U+009B>2J<U+202E>"');
  expect(shown + (await ok(`operations show ${id} --json`))).not.toMatch(/[\x9b\u202e]/);

  const waiter = start([CLI, 'operations', 'wait', id], as(world.owner.token));
  await waiter.said('A person must answer at');
  const approval = `operations approve ${id} --yes --password-stdin`;
  const stdin = OWNER.password;
  expect(await cli(`${approval} --fingerprint other`, { stdin })).toMatchObject(
    refusal(1, 'another request'),
  );
  expect(await cli(`${approval} --skip 2`, { stdin })).toMatchObject(refusal(2, 'no such write'));
  expect(written()).toEqual([]);
  await ok(`${approval} --fingerprint ${/Fingerprint: +(\S+)/.exec(shown)![1]}`, { stdin });
  expect([await waiter.exited, written().length]).toEqual([0, 1]);

  const out = join(folderOf(), 'made.txt');
  const download = `operations download ${(await data(call(), plan)).result_files[0].id} --out ${out}`;
  await ok(download);
  expect([readFileSync(out, 'utf8'), (await cli(download)).code]).toEqual(['made', 1]);

  const [denied, cancelled] = [await run([post('b')]), await run([post('c')])];
  for (const line of ['inbox', 'operations list', `operations show ${denied.id}`])
    expect(await ok(line)).toContain(`Test agent, a key of ${OWNER.email}`);
  expect((await data(`operations deny ${denied.id} --reason no`)).status).toBe('denied');
  expect((await data(`operations cancel ${cancelled.id} --yes`)).status).toBe('cancelled');
  expect((await data('operations list --wrote --since 1d')).items).toMatchObject([{ id }]);
  const { items, next_cursor } = await data('operations list --limit 1');
  const rest = await data(`operations list --cursor ${next_cursor}`);
  expect([items, rest.items]).toMatchObject([[{ id: cancelled.id }], [{ id: denied.id }, { id }]]);
  expect(await ok(`operations logs ${(await run([{ raise: true }])).id}`)).toContain('program.ts');
});

it('answers questions, takes a secret only from stdin, and settles', async () => {
  const asked = await run([{ ask: 'Which?' }]);
  await ok(`operations answer ${asked.id}`, { more: ['--value', asked.request.options[0].value] });
  expect((await world.agent.wait(asked.id)).status).toBe('succeeded');

  await world.installWriter();
  const { id } = await world.agent.call('writer/stored', { calls: [] });
  expect(await cli(`operations answer ${id} --value secret`)).toMatchObject(refusal(2, 'stdin'));
  await ok(`operations answer ${id}`, { stdin: 'key-0123456789abcdef\n' });
  expect(await ok('assistants show writer')).toContain('api-key (shared; saved');
  const file = join(folderOf({ 'a.txt': 'text' }), 'a.txt');
  const upload = (path: string, more = '') =>
    cli(`invoke writer form --idempotency-key upload --file ${path}${more}`);
  const first = await upload(file);
  expect(first).toMatchObject(refusal(3, 'must answer'));
  expect(first.stderr).toContain(
    `operations wait ${(await upload(file, ' --no-wait')).stdout.trim() || '?'}`,
  );
  const others = folderOf({ 'a.txt': 'other', 'b.txt': 'text' });
  for (const other of [join(others, 'a.txt'), join(others, 'b.txt'), `${file} --input {"more":1}`])
    expect(await upload(other)).toMatchObject(refusal(1, 'used with another body'));

  const waiting = await run([post('lost')]);
  const lost = await world.intercepting(
    { path: '/lost' },
    () => 'drop',
    () => approve(waiting),
  );
  expect(await cli(`operations wait ${lost.id}`)).toMatchObject(refusal(1, 'may have happened'));
  expect((await data(`operations settle ${lost.id} occurred --yes`)).writes).toMatchObject([
    { state: 'sent' },
  ]);
});

it('makes a rule with the factor that it needs, and deletes it', async () => {
  const create = 'rules create allow planner --method post --limit 2/60 --body {"type":"object"}';
  expect(await cli(create)).toMatchObject(refusal(1, '--password-stdin'));
  const { id } = await data(`${create} --password-stdin`, { stdin: OWNER.password });
  expect((await run([post('a', {})])).approved_by).toEqual([{ rule: id }]);
  expect(await ok('rules list')).toMatch(/allow +planner\/\* +yes +1 of 2 in 60 s/);
  await ok(`rules delete ${id} --yes`);
  expect((await data('rules list')).items).toEqual([]);
});

it('takes no dots for an id, which would reach another route', async () => {
  expect(await cli('keys pause ..')).toMatchObject(refusal(2, 'is not a name or an id'));
  expect((await data('workspaces list')).items).toMatchObject([{ paused: false }]);
});

it('says that it wants an id, and names a bad value', async () => {
  expect(await cli('keys pause Service')).toMatchObject(
    refusal(2, 'the one that `tokenward keys list` shows'),
  );
  expect(await cli('connections dismiss x --yes')).toMatchObject(refusal(2, 'connections revocations`'));
  expect(await cli('people set-domains example.com @corp.example --yes')).toMatchObject(
    refusal(1, '"@corp.example" must be a domain'),
  );
  expect(await cli('keys create Bad --action planner')).toMatchObject(refusal(1, '"planner" must be'));
  expect(await cli('assistants approvers planner nobody')).toMatchObject(refusal(1, '"nobody" must be'));
});

it('pauses with the stored token, and resumes only in person', async () => {
  const stored = { env: as((await world.signIn({ ...OWNER, stored: true })).token) };
  const { id, key } = await data('keys create Service --service');
  expect(await ok('keys list --search Service')).toMatch(/Service +all .* the workspace/);
  const call = () => cli('invoke planner run', { ...inputOf([]), env: as(key) });
  for (const [noun, name] of Object.entries({ keys: id, assistants: 'planner', workspaces: 'default' })) {
    await ok(`${noun} pause ${name}`, stored);
    expect(await cli(`${noun} resume ${name}`, stored)).toMatchObject(refusal(1, '--password-stdin'));
    expect(await call()).toMatchObject(refusal(1, 'paused'));
    await ok(`${noun} resume ${name}`);
  }
  expect((await call()).code).toBe(0);
  await ok(`keys revoke ${id}`, stored);
  expect((await call()).code).toBe(1);
});

it('manages people, approvers and operators', async () => {
  const person = await world.newPerson('user');
  const { email } = person.account;
  await ok(`people role ${email.toUpperCase()} member`);
  expect(await ok(`people list --search ${email}`)).toMatch(/member\n$/);
  await ok(`assistants approvers planner ${email}`);
  expect((await data('assistants approvers planner --not-caller')).approvers).toEqual({
    people: [email],
    not_caller: true,
  });
  expect(await cli(`operations approve ${(await run([post('a')])).id} --yes`)).toMatchObject(
    refusal(1, 'not among those'),
  );
  expect((await cli('assistants approvers planner')).code).toBe(2);
  expect((await data('assistants approvers planner --any-member --allow-caller')).approvers).toEqual({
    people: null,
    not_caller: false,
  });

  await ok(`operators add ${email}`);
  expect(await ok('operators list')).toContain(email);
  await ok(`operators remove ${email} --yes`);
  await world.connect('planner', {}, person);
  await ok('assistants mode notes login personal --yes');
  await ok('connections connect notes login --token', {
    stdin: 'user:secret-0123456789',
    env: as(person.token),
  });
  await ok(`assistants approvers notes ${email}`);
  expect((await cli(`people remove ${email} --yes`)).stderr).toMatch(
    /stay:\n {2}planner cloudflare.*\n.*only forgotten.*\n {2}notes login.*\n.*no approver left.*\n {2}notes\n$/,
  );

  await ok('people invite --role member');
  const [invitation] = (await data('people invitations')).items;
  await ok(`people withdraw ${invitation.id} --yes`);
  expect((await data('people invitations')).items).toEqual([]);
  await ok('people set-domains --yes');
  expect(await data('people domains')).toEqual({ domains: [] });
});

it('makes, renames and deletes a workspace, in which a key finds its own way', async () => {
  await ok('workspaces create other');
  await ok('workspaces rename other Renamed');
  expect(await ok('workspaces list')).toMatch(/other +Renamed +owner/);
  const { key } = await data('keys create There --workspace other');
  expect((await data('actions list', { env: as(key) })).items).toEqual([]);
  expect(await cli('workspaces delete other')).toMatchObject(refusal(1, 'Add --yes'));
  await ok('workspaces delete other --yes');
  expect((await data('workspaces list')).items).toMatchObject([{ id: 'default' }]);
});

it('manages webhooks and mail', async () => {
  const { id, secret } = await data('webhooks create - --event connection.broken', {
    stdin: 'https://api.example.com/hooks\n',
  });
  expect(secret).toMatch(/^whsec_/);
  expect(await ok('webhooks list')).toMatch(/api\.example\.com\/hooks +connection\.broken/);
  await ok(`webhooks delete ${id} --yes`);
  expect((await data('mail unsubscribe')).subscribed).toBe(false);
  await ok('mail subscribe');
  expect(await ok('mail show')).toMatch(/Subscribed: +yes/);
});

it('follows the audit log with an audit key, through an outage and a restart, and misses nothing', async () => {
  const { id, key } = await data('keys create Reader --audit');
  const file = join(folderOf(), 'cursor');
  const follow = () => start([CLI, 'audit', 'follow', '--json', '--cursor-file', file], as(key));
  const caughtUp = async (name: string) => {
    await world.owner.newKey({ name });
    const { events } = await world.owner.ok('POST', 'W/audit/verify');
    return () => until(() => existsSync(file) && parseInt(readFileSync(file, 'utf8')) >= events);
  };
  const first = follow();
  await (
    await caughtUp('One')
  )();
  isDown = true;
  proxy.closeAllConnections();
  const two = await caughtUp('Two');
  await first.said('Trying again');
  isDown = false;
  await two();
  await first.stop();
  const three = await caughtUp('Three');
  const second = follow();
  await three();
  await world.owner.ok('DELETE', `W/keys/${id}`);
  expect(await second.exited).toBe(1);

  const events = (first.stdout + second.stdout)
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(events.map(({ sequence }) => sequence)).toEqual(events.map((_, index) => index + 1));
  expect(second.stdout).toContain('Three');
  expect(await ok('audit list --type key.revoked --limit 1')).toMatch(/key\.revoked .*Reader/);
  for (const log of ['', ' --installation']) {
    expect((await data(`audit list --limit 2${log}`)).items).toHaveLength(2);
    expect((await ok(`audit export${log}`)).trimEnd().split('\n')).toHaveLength(
      (await data(`audit verify${log}`)).events,
    );
  }
  expect(await ok('audit activity')).toMatch(/^HOUR +CALLS/);
});

it('stops following a log that does not go on from its cursor, and leaves the file alone', async () => {
  const file = join(folderOf(), 'cursor');
  const { events, head } = await data('audit verify');
  // What a follower holds after a restore: a cursor past the end, or one that the log has grown past again.
  const lost = `${'0'.repeat(64)}\n`;
  for (const saved of [`${events + 1000}\n`, `${events + 1000}:${lost}`, `2:${lost}`]) {
    writeFileSync(file, saved);
    const stopped = await cli(`audit follow --cursor-file ${file}`);
    expect(stopped).toMatchObject({ ...refusal(1, `write it to ${file}`), stdout: '' });
    expect(readFileSync(file, 'utf8')).toBe(saved);
  }
  writeFileSync(file, 'nonsense');
  expect(await cli(`audit follow --cursor-file ${file}`)).toMatchObject(refusal(2, `${file} must hold`));

  writeFileSync(file, `${events - 1}\n`);
  const follower = start([CLI, 'audit', 'follow', '--cursor-file', file], as(world.owner.token));
  await until(() => readFileSync(file, 'utf8') === `${head}\n`);
  isRestored = true;
  proxy.closeAllConnections();
  await world.owner.newKey({ name: 'Unseen' });
  expect(await follower.exited.finally(() => (isRestored = false))).toBe(1);
  expect(follower.stderr).toContain('the database was restored');
  expect(follower.stdout).toMatch(new RegExp(`^${events} .*\\n$`));
  expect(readFileSync(file, 'utf8')).toBe(`${head}\n`);
});

it("prints an event's details once each, and says why a member's export has gaps", async () => {
  const listed = await ok('audit list --limit 1000');
  expect(listed).toMatch(/write_counts=\{.*"sent":1/);
  expect(listed).not.toContain('[object Object]');
  expect(await ok('audit list --type key.created --limit 1')).not.toContain('actor_name');
  expect(listed).toContain(`actor=${OWNER.email}`);

  const member = await world.newPerson('member');
  const file = join(folderOf({ export: await ok('audit export', { env: as(member.token) }) }), 'export');
  expect(await cli(`audit verify --file ${file}`)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^Event \d+ is missing.*Only an owner's or an audit key's export is whole/),
  });
});

it('checks, changes and ends connections', async () => {
  expect(await ok('connections check planner cloudflare')).toMatch(/Result: +works/);
  await ok('doctor');
  await world.sql('UPDATE connections SET routes_version = 0');
  expect((await data('connections confirm-routes planner cloudflare --yes')).routes).not.toEqual([]);
  expect((await run([{ call: `POST ${records()}`, body: '{}' }], 'planner/dns')).status).toBe('waiting');

  for (const target of ['planner cloudflare', 'notes login'])
    await ok(`assistants mode ${target} personal --yes`);
  await ok('connections connect notes login --token', { stdin: 'user:secret-0123456789' });
  await ok('connections connect planner cloudflare --token', {
    stdin: await world.standIn.cloudflare.issueToken(['zone.read']),
  });
  const personal = async () => (await data(`connections list --mode personal --person ${OWNER.email}`)).items;
  expect(await personal()).toHaveLength(2);
  for (const target of ['planner cloudflare', 'notes login'])
    await ok(`connections disconnect ${target} --yes`);
  expect(await personal()).toEqual([]);
  const pasted = async () =>
    (await data('connections revocations')).items.filter((one: { pasted: boolean }) => one.pasted);
  await ok(`connections dismiss ${(await pasted())[0].id} --yes`);
  expect(await pasted()).toEqual([]);

  expect((await cli('connections revoke-all --keep-keys --yes')).stderr).toMatch(
    /Connections: 1\..*Keys: 0\.\n.*only forgotten.*\n {2}writer api-key/,
  );
  expect(await ok('connections list')).toMatch(/^ASSISTANT.*\n$/);
});

it("sets a provider's client and keeps its write scopes, and adds a provider", async () => {
  const { client_id, client_secret } = world.standIn.cloudflare.client;
  await ok(`providers set-client cloudflare ${client_id}`, { stdin: client_secret });
  expect(await ok('providers show cloudflare')).toContain('dns.write (writes, on)');
  expect(await cli('providers disable cloudflare dns.write')).toMatchObject(refusal(0, 'on: none'));
  const warnings = async () => (await cli('assistants mode planner cloudflare personal')).stderr;
  expect(await warnings()).toMatch(/^warning: People cannot grant dns.write.*\n.*already.\n$/);
  expect(await cli('providers enable cloudflare dns.write')).toMatchObject(refusal(0, 'on: dns.write'));
  expect(await warnings()).not.toContain('warning');
  await ok('providers remove-client cloudflare --yes');
  expect(await warnings()).toContain('warning: Cloudflare has no OAuth client');

  const wiki = {
    name: 'Wiki',
    api_hosts: ['api.example.com'],
    token: { url: 'https://api.example.com/tokens' },
    identity: { url: 'https://api.example.com/me', name: ['/name'] },
    dead_token: [{ status: 401 }],
    scopes: {
      pages: { description: 'Read pages.', routes: [{ method: 'GET', path: '/pages', access: 'read' }] },
    },
  };
  await ok(`providers put ${join(folderOf({ 'wiki.json': JSON.stringify(wiki) }), 'wiki.json')}`);
  expect(await ok('providers list')).toMatch(/cloudflare +Cloudflare +- .*wiki +Wiki/s);
  await ok('providers remove wiki');
});

it('has called each route by the command that is listed for it', () => {
  const unseen = Object.entries(CALLED_BY).flatMap(([words, routes]) =>
    routes.filter(
      (route) =>
        !seen.get(words)?.some((call) => new RegExp(`^${route.replace(/\{\w+\}/g, '[^/]+')}$`).test(call)),
    ),
  );
  expect(unseen).toEqual([]);
});
