import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { ProxyAgent, request } from 'undici';
import { type StandIn, startStandIn } from './index.js';

let standIn: StandIn;
let dispatcher: ProxyAgent;

beforeEach(async () => {
  standIn = await startStandIn();
  dispatcher = new ProxyAgent({ uri: standIn.proxyUrl, requestTls: { ca: standIn.ca } });
});
afterEach(async () => {
  await dispatcher.destroy();
  await standIn.close();
});

async function get(url: string) {
  const { statusCode, body } = await request(url, { dispatcher });
  return [statusCode, await body.text()];
}

async function createRecord() {
  const { zones, issueToken } = standIn.cloudflare;
  return request(`https://api.cloudflare.com/client/v4/zones/${zones[0]!.id}/dns_records`, {
    dispatcher,
    method: 'POST',
    headers: { authorization: `Bearer ${await issueToken(['dns.write'])}` },
    body: JSON.stringify({ type: 'TXT', name: 'new', content: 'x' }),
  });
}

describe('the proxy', () => {
  it('serves the example hosts and records requests as they were sent', async () => {
    const body = Buffer.of(0, 255, 10);
    await (
      await request('https://api.example.com/a%2Fb?q=1?', { dispatcher, method: 'PUT', body })
    ).body.dump();
    expect(await get('https://other.example.com/')).toEqual([200, '{}']);

    const [first, second] = standIn.requests;
    expect(first).toMatchObject({ host: 'api.example.com', method: 'PUT', path: '/a%2Fb', body });
    expect(first!.query.get('q')).toBe('1?');
    expect(second!.host).toBe('other.example.com');
  });

  it('records nothing once recording is off', async () => {
    standIn.recording = false;
    expect(await get('https://api.example.com/')).toEqual([200, '{}']);
    expect(standIn.requests).toEqual([]);
  });

  it('refuses a tunnel to anything but its own hosts, and dials nothing', async () => {
    let dialled = 0;
    const bystander = createServer((socket) => (dialled++, socket.destroy()));
    await once(bystander.listen(0, '127.0.0.1'), 'listening');
    const url = `https://127.0.0.1:${(bystander.address() as AddressInfo).port}/`;
    await expect(get(url)).rejects.toThrow('403');
    bystander.close();
    expect(dialled).toBe(0);
  });

  it('is trusted only by a client that was given its authority', async () => {
    const untrusting = new ProxyAgent(standIn.proxyUrl);
    await expect(request('https://api.example.com/', { dispatcher: untrusting })).rejects.toThrow(
      /certificate/,
    );
    await untrusting.destroy();
  });

  it('is reached by a child process through `env` alone', async () => {
    const script = `
      import { ProxyAgent, request } from 'undici';
      const dispatcher = new ProxyAgent(process.env.HTTPS_PROXY);
      console.log(await (await request('https://api.example.com/', { dispatcher })).body.text());
      await dispatcher.destroy();`;
    expect(await runScript(script, standIn.env)).toEqual({ stdout: '{}\n', stderr: '' });
  });

  it('prints nothing during a consent, and leaves nothing running', async () => {
    const script = `
      import { startStandIn } from './dist/index.js';
      const { cloudflare, close } = await startStandIn();
      await cloudflare.consent('https://dash.cloudflare.com/oauth2/auth?' + new URLSearchParams({
        client_id: cloudflare.client.client_id, response_type: 'code', scope: 'zone.read',
        redirect_uri: 'http://localhost:1/', code_challenge: 'a'.repeat(43), code_challenge_method: 'S256',
      }));
      await close();`;
    expect(await runScript(script, {})).toEqual({ stdout: '', stderr: '' });
  });

  it('closes while a request is stalled, and removes its files', async () => {
    const arrived = new Promise<void>((resolve) => standIn.intercept({}, () => new Promise(() => resolve())));
    const failed = expect(get('https://api.example.com/')).rejects.toThrow();
    await arrived;
    await standIn.close();
    await failed;
    expect(existsSync(standIn.caFile)).toBe(false);
  });
});

describe('an interceptor', () => {
  it('replaces matching replies until it is removed', async () => {
    const match = { host: 'api.example.com', method: 'GET', path: /^\/tea/g };
    const remove = standIn.intercept(match, () => ({ status: 418, body: 'tea' }));
    expect(await get('https://api.example.com/teapot')).toEqual([418, 'tea']);
    expect(await get('https://api.example.com/teapot')).toEqual([418, 'tea']);
    expect(await get('https://api.example.com/coffee')).toEqual([200, '{}']);
    expect(await get('https://other.example.com/teapot')).toEqual([200, '{}']);
    remove();
    expect(await get('https://api.example.com/teapot')).toEqual([200, '{}']);
  });

  it('wraps the older ones', async () => {
    for (const mark of ['old', 'new']) {
      standIn.intercept({ path: '/' }, async (_, next) => ({
        status: 200,
        body: `${mark}(${(await next()).body})`,
      }));
    }
    expect(await get('https://api.example.com/')).toEqual([200, 'new(old({}))']);
  });

  it('can drop the connection before a write or after it', async () => {
    const remove = standIn.intercept({ method: 'POST' }, () => 'drop');
    await expect(createRecord()).rejects.toThrow();
    expect(standIn.cloudflare.writes).toHaveLength(0);

    remove();
    standIn.intercept({ method: 'POST' }, (_, next) => next().then(() => 'drop'));
    await expect(createRecord()).rejects.toThrow();
    expect(standIn.cloudflare.writes).toHaveLength(1);
  });

  it('shows its own failure in a 500', async () => {
    standIn.intercept({}, () => Promise.reject(new Error('a slip')));
    expect(await get('https://api.example.com/')).toEqual([500, 'The stand-in failed: Error: a slip']);
  });
});

function runScript(script: string, env: Record<string, string>) {
  const cwd = fileURLToPath(new URL('..', import.meta.url));
  return promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], { cwd, env });
}
