import { writeFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { verifyExport } from '../../apps/cli/src/client/audit-file.js';
import { CLI, freePort, gate, runToEnd, until } from '../support/processes.js';
import { HAS_SERVERS } from '../support/servers.js';
import { OWNER, useOwnWorld, ZONES } from '../support/world.js';
import { useCredentials } from './connected.js';
import { operatorOf } from './operator.js';

// One installation's life, in order. Each restart is slow, so several promises share it.

const [internal, team] = [await freePort(), await freePort()];
const world = useOwnWorld({
  TOKENWARD_DOOR_PORT: String(internal),
  TOKENWARD_DOOR_URL: `http://127.0.0.1:${internal}`,
  TOKENWARD_TEAM_PORT: String(team),
});
const operator = operatorOf(world);
const { call, read, comeDue, expectCredentialsToWork } = useCredentials(world);
const sent = (path: string) => world.standIn.requests.filter((request) => request.path === path).length;
const verify = (...args: string[]) =>
  runToEnd([CLI, 'audit', 'verify', ...args], {
    TOKENWARD_URL: world.platform.url,
    TOKENWARD_TOKEN: world.owner.token,
  });

describe('logs and metrics', () => {
  it("log an operation's end once, with its id", async () => {
    const { id } = await call('unasked', `GET ${ZONES}`, 'GET https://elsewhere.example.com/');
    const lines = () => operator.logLines().filter(({ operation_id }) => operation_id === id);
    await until(() => lines().length >= 2);
    expect(lines().filter(({ app }) => app === 'controller')).toMatchObject([
      { msg: 'An operation ended.', status: 'succeeded', assistant: 'writer', action: 'unasked' },
    ]);
    expect(lines().filter(({ app }) => app === 'team')).toMatchObject([{ outcome: 'result' }]);
  });

  it('name the operation when the broker fails it', async () => {
    const reverse = `UPDATE connections SET sealed_tokens = reverse(sealed_tokens) WHERE assistant = 'probe'`;
    await world.sql(reverse);
    const reading = read();
    const line = await until(() => operator.logLines().find(({ level }) => level === 'error'));
    await world.sql(reverse);
    expect(line).toMatchObject({
      app: 'oauth-broker',
      operation_id: (await reading).id,
      err: { message: expect.stringContaining('another vault key') },
    });
  });

  it('are on the private ports alone, and name nothing of a user', async () => {
    await expectCredentialsToWork();
    await world.anyone.send('GET', '/v1/me/factors');
    const ports = HAS_SERVERS ? [internal, team, world.platform.settings.TOKENWARD_BROKER_PORT] : [internal];
    const pages = ports.map(async (port) => (await fetch(`http://127.0.0.1:${port}/metrics`)).text());
    const metrics = (await Promise.all(pages)).join('');
    for (const sample of [
      'tokenward_operations_total{status="succeeded"} 5',
      'tokenward_operations_open{status="uncertain"} 0',
      'tokenward_queue_depth{queue="invocations"} ',
      'tokenward_attempt_duration_seconds_count{outcome="request"} 2',
      'tokenward_provider_call_duration_seconds_count{result="2xx"} 5',
      'tokenward_provider_calls_refused_total{reason="host_not_allowed"} 1',
      'tokenward_requests_refused_total{code="unauthenticated"} 1',
      'tokenward_refreshes_total{result="renewed"} 1',
      'process_resident_memory_bytes ',
    ])
      expect(metrics).toContain(`\n${sample}`);
    expect(metrics).not.toMatch(/writer|default|example|cloudflare/);
    expect((await world.anyone.send('GET', '/metrics')).text).not.toContain('tokenward_');
    if (!HAS_SERVERS) expect(world.platform.logs()).toContain(`http://127.0.0.1:${internal}/metrics`);
  });
});

const atBackup = { queued: '', waiting: '' };
let lostHead = '';

describe('a stop and a start', () => {
  beforeAll(async () => {
    await world.sql(`
      INSERT INTO operations (id, workspace_id, caller_id, caller_kind, caller_name, assistant, digest, action, input,
        status, attempt, attempt_ends_at, created_at, updated_at)
      SELECT gen_random_uuid(), workspace_id, caller_id, caller_kind, name, assistant, digest, action, input,
        s::"OperationStatus", 1, attempt_ends_at, now() - interval '40 days', now() - days * interval '1 day'
      FROM (SELECT * FROM operations WHERE action = 'unasked' LIMIT 1) o, (VALUES
        ('old', 'succeeded', 31, 2100), ('old', 'failed', 31, 1), ('old', 'denied', 31, 1), ('old', 'expired', 31, 1),
        ('old', 'cancelled', 31, 1), ('old', 'uncertain', 31, 1), ('old', 'waiting', 31, 1),
        ('settled lately', 'succeeded', 29, 1)) v(name, s, days, copies), generate_series(1, copies);
      INSERT INTO files (id, workspace_id, caller_id, name, media_type, size, sha256, content, expires_at)
      SELECT n, 'default', gen_random_uuid(), 'a', 'text/plain', 0, '', '', now() + (1.5 - n) * interval '1 hour'
      FROM generate_series(1, 30) n`);
  });

  it('let an attempt in hand write and be journaled, start no other, and answer whoever waits', async () => {
    const earlier = await read();
    atBackup.waiting = (await call('approved', 'POST https://api.example.com/approved')).id;
    const held = gate();
    const restore = world.standIn.intercept({ path: '/slow' }, (_, next) => held.opened.then(next));
    const inHand = call(
      'unasked',
      'GET https://api.example.com/slow',
      'POST https://api.example.com/in-hand',
    );
    await until(() => sent('/slow'));

    let sentByStop: number[] = [];
    const restart = () =>
      world.platform.restart(async () => {
        sentByStop = [sent('/in-hand'), sent('/queued')];
        await operator.backUp();
      });
    const restarted = HAS_SERVERS ? world.platform.apps.team[0]!.stop().then(restart) : restart();
    await until(() => world.platform.logs().includes('Team is stopping'));
    const late = call('unasked', 'POST https://api.example.com/queued');
    await until(
      async () => (await world.sql(`SELECT 1 FROM operations WHERE input LIKE '%/queued%'`)).length,
    );
    held.open();

    expect(await inHand).toMatchObject({ status: 'succeeded', attempts: 1 });
    expect(await late).toMatchObject({ status: 'queued' });
    atBackup.queued = (await late).id;
    await restarted;
    restore();
    expect(sentByStop).toEqual([1, 0]);
    await world.until(atBackup.queued, 'succeeded');
    expect(await world.agent.wait(earlier.id)).toEqual(earlier);
    expect((await read()).result).toEqual(earlier.result);
  });

  it('keep a request waiting', async () => {
    const { body } = await world.owner.respond(await world.owner.wait(atBackup.waiting), { value: true });
    expect(body.result).toEqual({ replies: ['200'] });
  });

  it('delete what ended over 30 days ago and expired files, and nothing else', async () => {
    const line = await until(() =>
      operator.logLines().find(({ msg }) => msg === 'Old records were deleted.'),
    );
    expect(line).toMatchObject({ operations: 2104, files: 29 });
    const kept = await world.sql(
      `SELECT caller_name || ' ' || status AS row FROM operations WHERE created_at < now() - interval '1 day' ORDER BY 1`,
    );
    expect(kept.map(({ row }) => row)).toEqual(['old uncertain', 'old waiting', 'settled lately succeeded']);
    expect(await world.sql('SELECT id FROM files')).toEqual([{ id: '1' }]);
  });
});

describe('a restored backup', () => {
  let keptHead = '';

  beforeAll(async () => {
    const [first] = (await world.owner.ok('GET', 'W/audit?limit=1&cursor=9')).items;
    keptHead = `${first.sequence}:${first.hash}`;
    await comeDue('probe');
    await read();
    lostHead = (await world.owner.ok('POST', 'W/audit/verify')).head;
    await world.platform.restart(operator.restore);
  });

  it('is noticed at start, and signs everyone out', async () => {
    expect(world.platform.logs()).toMatch(/restored copy.* 3 now uncertain/);
    expect(await world.owner.refusal('GET', 'W/keys')).toBe('401 unauthenticated');
    world.owner = await world.signIn(OWNER);
  });

  it('keeps agent keys, connections and Stored Inputs', expectCredentialsToWork);

  it('does not run again what was queued or waiting, and has written since', async () => {
    for (const id of Object.values(atBackup)) {
      expect(await world.agent.wait(id)).toMatchObject({
        status: 'uncertain',
        error: { code: 'attempt_lost' },
      });
      expect(await world.owner.events(id)).toContainEqual(
        expect.objectContaining({
          type: 'operation.uncertain',
          details: expect.objectContaining({ restored: true }),
        }),
      );
    }
    expect([sent('/in-hand'), sent('/queued'), sent('/approved')]).toEqual([1, 1, 1]);
  });

  it('asks for a new consent where the refresh token has been spent since', async () => {
    await comeDue('probe');
    expect((await read()).result).toEqual({ replies: ['credential-missing'] });
    await expect(read()).rejects.toThrow('integration_not_connected');
    await world.connect('probe');
    expect((await read()).result.replies[0]).toMatch(/^200 /);
  });

  it('has a sound audit chain, which records the restore and lacks the head saved since', async () => {
    expect((await world.owner.ok('GET', 'W/audit?type=workspace.restored')).items).toHaveLength(1);
    const [kept, lost] = await Promise.all([verify('--head', keptHead), verify('--head', lostHead)]);
    expect(kept).toMatchObject({ code: 0, stderr: expect.stringContaining('events 1 to 10') });
    expect(lost).toMatchObject({ code: 1, stderr: expect.stringContaining('is not the saved head') });
  });
});

describe('an exported audit log', () => {
  let lines: string[] = [];
  let head = { sequence: 0, hash: '' };
  const fileOf = (text: string) => (
    writeFileSync(operator.inFolder('export'), text),
    operator.inFolder('export')
  );
  const check = (edited: string[]) => verifyExport(fileOf(edited.join('\n')), head);

  beforeAll(async () => {
    await world.owner.newKey({ name: 'Clé 鍵 🔑' });
    const response = await fetch(`${world.platform.url}/v1/workspaces/default/audit/export`, {
      headers: { authorization: `Bearer ${world.owner.token}` },
    });
    lines = (await response.text()).trimEnd().split('\n');
    head = JSON.parse(lines.at(-1)!);
  });

  it('verifies with no key and no server, with a BOM and CRLF', async () => {
    const file = fileOf(`\ufeff${lines.join('\r\n')}\r\n`);
    const args = ['audit', 'verify', '--json', '--file', file, '--head', `${head.sequence}:${head.hash}`];
    const { code, stdout } = await runToEnd([CLI, ...args], { HOME: operator.inFolder('nobody') });
    expect([code, JSON.parse(stdout)]).toMatchObject([0, { ok: true, events: lines.length }]);
  });

  it('shows a cut-off tail, which passes without the head', async () => {
    expect((await check(lines.slice(0, -1))).problem).toContain('tail was cut off');
    expect((await verifyExport(fileOf(lines.slice(0, -1).join('\n')))).ok).toBe(true);
  });

  it('shows any changed character, at its event', () =>
    fc.assert(
      fc.asyncProperty(fc.nat(lines.length - 1), fc.nat(), async (index, offset) => {
        const line = lines[index]!;
        const at = offset % line.length;
        const edited = line.slice(0, at) + (line[at] === '1' ? '2' : '1') + line.slice(at + 1);
        expect(await check(lines.with(index, edited))).toMatchObject({ ok: false, broken_at: index + 1 });
      }),
      { seed: 1, numRuns: 100 },
    ));

  it('shows a removed event, an added or repeated member, and a file that is no export', async () => {
    expect((await check(lines.toSpliced(3, 1))).broken_at).toBe(4);
    for (const member of ['"note":"x"', '"type":"x"'])
      expect((await check(lines.with(3, lines[3]!.replace('{', `{${member},`)))).broken_at).toBe(4);
    for (const text of ['sequence,at,type', 'null', '{}']) expect((await check([text])).ok).toBe(false);
    expect((await check([])).problem).toBe('The export holds no events.');
    await expect(check(['x'.repeat(5_000_000)])).rejects.toThrow('too long');
  });
});
