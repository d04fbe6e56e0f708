import { expect, it } from '@jest/globals';
import { Client } from '../support/client.js';
import { CLI, runToEnd, start, until } from '../support/processes.js';

it('tokenward demo shows every step and exits 0', async () => {
  const { code, stdout, stderr } = await runToEnd([CLI, 'demo'], {});
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).toMatch(/stand-in.*Admitted.*allowed.*succeeded.*echoed.*allowed_hosts.*Verified/s);
  expect(stdout).toMatch(
    /waiting.*agent answers.*refused.*wrong password.*refused.*provider: 0.*"done".*again.*refused.*provider: 1/s,
  );
});

it('tokenward demo --keep leaves one request waiting', async () => {
  const demo = start([CLI, 'demo', '--keep'], {});
  try {
    const [, url, email, password] = await until(() =>
      /Console: +(\S+)\s+Email: +(\S+)\s+Password: (\S+)\n/.exec(demo.stdout),
    );
    const { token } = await new Client(url!).ok('POST', '/v1/sessions', { email, password });
    expect((await new Client(url!, token).ok('GET', 'W/operations?status=waiting')).items).toMatchObject([
      { action: 'create-dns-record', caller: { kind: 'agent' } },
    ]);
  } finally {
    await demo.stop();
  }
});
