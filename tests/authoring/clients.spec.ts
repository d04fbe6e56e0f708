import { once } from 'node:events';
import { statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { project } from '../support/client.js';
import { CLI, freePort, runToEnd, start } from '../support/processes.js';
import { useFolders } from '../support/terminal.js';
import { OWNER, useWorld, ZONES } from '../support/world.js';
import { ok, tokenward } from './creator.js';

describe("the API's command-line clients", () => {
  const world = useWorld();
  const folderOf = useFolders();
  const env = { XDG_CONFIG_HOME: folderOf() };
  const cli = (...args: string[]) => runToEnd([CLI, ...args], env);
  const read = ['invoke', 'probe', 'read', '--input', JSON.stringify({ calls: [`GET ${ZONES}`] })];

  it('log in, keeping the token private and for that server only', async () => {
    const login = start(
      [CLI, 'login', '--url', world.platform.url, '--email', world.account.email, '--password-stdin'],
      env,
    );
    login.stdin.end(`${OWNER.password}\n`);
    expect(await login.exited).toBe(0);
    expect(statSync(join(env.XDG_CONFIG_HOME, 'tokenward/login.json')).mode & 0o077).toBe(0);
    const elsewhere = await runToEnd([CLI, 'keys', 'list'], { ...env, TOKENWARD_URL: 'http://127.0.0.1:1' });
    expect(elsewhere).toMatchObject({ code: 1, stderr: expect.stringContaining('tokenward login') });
  });

  it("take a proxy's redirect for a failure, and a damaged login file for none", async () => {
    const port = await freePort();
    const proxy = createServer((_, reply) => reply.writeHead(302, { location: '/sso' }).end());
    await once(proxy.listen(port, '127.0.0.1'), 'listening');
    const revoked = await runToEnd([CLI, 'keys', 'revoke', crypto.randomUUID()], {
      XDG_CONFIG_HOME: folderOf({ 'tokenward/login.json': '{"url' }),
      TOKENWARD_URL: `http://127.0.0.1:${port}`,
      TOKENWARD_TOKEN: 'token',
    }).finally(() => proxy.close());
    expect(revoked).toMatchObject({ code: 1, stderr: expect.stringContaining('redirects to /sso') });
  });

  it('install, connect and invoke', async () => {
    expect(await cli('install', folderOf(await project('probe')))).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('tokenward connect probe cloudflare'),
    });
    expect(await cli(...read)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('/connect/cloudflare'),
    });

    const connect = start([CLI, 'connect', 'probe', 'cloudflare', '--wait', '60'], env);
    await connect.said('/connect/cloudflare');
    await world.connect('probe');
    expect(await connect.exited).toBe(0);
    expect(JSON.parse((await cli(...read)).stdout).replies[0]).toMatch(/^200 /);
    expect(await cli('invoke', 'probe', 'read', '--input', '{"calls":["raise"]}')).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('as asked'),
    });
  });

  it("show a refused upload's diagnostics at their source lines", async () => {
    const dir = folderOf(
      await project('probe', { 'actions/read.ts': (text) => text.replace('async', 'async async') }),
    );
    expect(await cli('install', dir)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/read\.ts:\d+: error syntax_error.*\n +\d+ \| .*async async/),
    });
  });

  it('make, use, list and revoke a key', async () => {
    const create = ['keys', 'create', 'Laptop', '--action', 'probe/read', '--expires', '30d', '--json'];
    expect(await cli(...create)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('--password-stdin'),
    });
    const { id, key } = JSON.parse(
      await ok(tokenward('.', [...create, '--password-stdin'], env, OWNER.password)),
    );
    const asAgent = () =>
      runToEnd([CLI, ...read, '--workspace', world.owner.workspace], {
        TOKENWARD_URL: world.platform.url,
        TOKENWARD_TOKEN: key,
      });
    expect((await asAgent()).code).toBe(0);
    expect((await cli('keys', 'list')).stdout).toMatch(new RegExp(`${id} +Laptop +probe/read +600`));
    expect((await cli('keys', 'revoke', id)).code).toBe(0);
    expect((await asAgent()).code).toBe(1);
  });

  it("question a key's pattern that matches nothing, and say what the key reaches", async () => {
    const create = ['keys', 'create', 'Slip', '--action', 'prob/*', 'probe/read', '--password-stdin'];
    const { stderr } = await tokenward('.', create, env, OWNER.password);
    expect(stderr).toContain('prob/* matches no installed Action; did you mean `probe/*`?');
    expect(stderr).toContain('which may call probe/read.');
  });

  it('list, export and verify the audit log', async () => {
    expect((await cli('audit', 'list')).stdout).toMatch(/provider\.call .*host=api\.cloudflare\.com/);
    const { events } = JSON.parse((await cli('audit', 'verify', '--json')).stdout);
    expect(
      (await cli('audit', 'export')).stdout
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ).toHaveLength(events);
    await world.sql(`UPDATE audit_events SET type = '=1+1' WHERE sequence = 2 AND workspace_id = $1`, [
      world.owner.workspace,
    ]);
    expect((await cli('audit', 'export', '--format', 'csv')).stdout).toMatch(
      /^\ufeffsequence,at,type.*\n2,[^,]+,'=1\+1,/s,
    );
    expect(await cli('audit', 'verify')).toMatchObject({
      code: 1,
      stderr: 'The audit log is broken at event 2.\n',
    });
  });
});
