import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { type StandIn, startStandIn } from '@tokenward/stand-in';
import { project } from '../support/client.js';
import { withPython } from '../support/needs.js';
import { CLI, runToEnd, start, until } from '../support/processes.js';
import { useFolders } from '../support/terminal.js';
import { ZONES } from '../support/world.js';

const folderOf = useFolders();
const cli = (args: string[], env = {}) => runToEnd([CLI, ...args], env);

describe('tokenward check', () => {
  it('prints every diagnostic at once, with the source line and the mend', async () => {
    const dir = folderOf(
      await project('probe', {
        'shimpz.toml': (text) => text.replace('dns.read', 'dns.raed'),
        'lib/calls.ts': (text) => text.replace('replies: string[];', 'replies: string[] | null;'),
      }),
    );
    const { code, stdout, stderr } = await cli(['check', dir]);
    expect([code, stdout]).toEqual([1, '']);
    expect(stderr).toMatch(
      /shimpz\.toml:16: error \w+: unknown scope `dns\.raed`; did you mean `dns\.read`\?\n +16 \| scopes = /,
    );
    expect(stderr).toMatch(/lib\/calls\.ts:8: error .*\n +8 \| +replies: string\[\] \| null;/);

    const { diagnostics } = JSON.parse((await cli(['check', dir, '--json'])).stdout);
    expect(diagnostics).toContainEqual({
      file: 'shimpz.toml',
      line: 16,
      code: expect.any(String),
      message: expect.any(String),
    });
  });

  it('gives the same contract for files saved with a BOM and CRLF, among editor litter', async () => {
    const clean = await project('probe');
    const saved = Object.entries(clean).map(([path, data]) => [
      path,
      `\ufeff${Buffer.from(data).toString().replaceAll('\n', '\r\n')}`,
    ]);
    const litter = {
      'actions/read.ts~': 'x',
      'actions/.read.ts.swp': 'x',
      '.DS_Store': 'x',
      'actions/Thumbs.db': 'x',
    };
    const [first, second] = await Promise.all(
      [clean, { ...Object.fromEntries(saved), ...litter }].map((files) =>
        cli(['check', '--json', folderOf(files)]),
      ),
    );
    expect(JSON.parse(first!.stdout).actions).toHaveLength(2);
    expect(second!.stdout).toBe(first!.stdout);
  });

  it('exits 1 for a folder that is no Assistant, and 2 for wrong usage', async () => {
    expect(await cli(['check', folderOf()])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('shimpz.toml'),
    });
    expect((await cli(['check', '--nonsense'])).code).toBe(2);
    expect(await cli(['run', 'x', '--input', '{oops'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--input is not JSON'),
    });
  });
});

describe('tokenward run', () => {
  let standIn: StandIn;
  let token: string;
  beforeAll(async () => {
    standIn = await startStandIn();
    token = await standIn.cloudflare.issueToken(['zone.read']);
  });
  afterAll(() => standIn.close());

  const run = (dir: string, calls: unknown, env: object = { TOKENWARD_TOKEN_CLOUDFLARE: token }) =>
    cli(['run', 'read', '--dir', dir, '--input', JSON.stringify({ calls })], { ...standIn.env, ...env });

  it("uses the developer's token under the real egress rules, and shows prints and calls", async () => {
    const dir = folderOf(
      await project('probe', {
        'lib/calls.ts': (text) => text.replace('  for (', "  console.log('hello \\x1b[2J');\n  for ("),
      }),
    );
    const { code, stdout, stderr } = await run(dir, [`GET ${ZONES}`, 'GET https://other.example.com/']);
    expect([code, JSON.parse(stdout).replies]).toEqual([0, [expect.stringMatching(/^200 /), 'refused']]);
    expect(stderr).toMatch(
      /hello <U\+001B>.*→ GET api\.cloudflare\.com\/client\/v4\/zones\n← 200.*other\.example\.com is not in allowed_hosts/s,
    );
    expect(stdout + stderr).not.toContain(token);
  });

  it('says which variable holds the token, and what is wrong with an input', async () => {
    const dir = folderOf(await project('probe'));
    expect((await run(dir, [`GET ${ZONES}`], {})).stderr).toContain('Set TOKENWARD_TOKEN_CLOUDFLARE');
    expect(await run(dir, 7)).toMatchObject({ code: 1, stderr: expect.stringContaining('input.calls') });
  });

  it("shows a traceback at the creator's own line", async () => {
    const { code, stderr } = await run(folderOf(await project('probe')), ['raise']);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/lib\/calls\.ts:15.*as asked/s)]);
  });

  withPython('in Python', () => {
    it("shows a traceback at the creator's own line", async () => {
      const { code, stderr } = await run(folderOf(await project('probe-python')), ['raise']);
      expect([code, stderr]).toEqual([1, expect.stringMatching(/lib\/calls\.py", line 14.*as asked/s)]);
    });
  });
});

it('tokenward doctor says how to mend what does not work', async () => {
  const { code, stdout } = await cli(['doctor', '--json'], {
    TOKENWARD_PYTHON: '/no/such/python',
    TOKENWARD_URL: 'http://127.0.0.1:1',
  });
  expect(code).toBe(0);
  expect(JSON.parse(stdout).items).toMatchObject([
    { subject: 'Node', ok: true },
    { subject: 'TypeScript Actions', ok: true },
    { subject: 'Python Actions', ok: false, detail: expect.stringContaining('TOKENWARD_PYTHON') },
    { subject: 'Server', ok: false, detail: expect.stringContaining('tokenward up') },
  ]);
});

describe('tokenward run --watch', () => {
  it('runs again at each save, after a fault too, and sends no write unasked', async () => {
    const source = (body: string) => `import { action } from '@tokenward/sdk';
      export const run = action({ description: 'Count.' }, async (): Promise<{ n: number }> => { ${body} });`;
    const { 'shimpz.toml': manifest = '' } = await project('typed');
    const dir = folderOf({
      'shimpz.toml': manifest,
      'actions/count.ts': source('throw new Error("Not yet.");'),
    });
    const watching = start([CLI, 'run', 'count', '--dir', dir, '--watch'], {});
    try {
      await watching.said('Waiting for a change');
      expect(watching.stderr).toContain('at actions/count.ts:2');
      writeFileSync(join(dir, 'actions/count.ts'), source('return { n: 2 };'));
      expect(JSON.parse(await until(() => watching.stdout))).toEqual({ n: 2 });
    } finally {
      await watching.stop();
    }
    expect(await cli(['run', 'count', '--dir', dir, '--watch', '--yes'])).toMatchObject({ code: 2 });
  });
});
