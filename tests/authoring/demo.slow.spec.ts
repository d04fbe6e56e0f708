import { expect, it } from '@jest/globals';
import { Client } from '../support/client.js';
import { CLI, start, until } from '../support/processes.js';

it('tokenward demo --keep leaves one request waiting', async () => {
  const demo = start([CLI, 'demo', '--keep'], {});
  try {
    // Step by step, as all of it can outlast one wait beside the fault run.
    for (const step of ['The call', 'Writes:', 'two-faced', 'Password: '])
      await until(() => (expect(demo.stderr).toBe(''), demo.stdout.includes(step)));
    const [, url, email, password] = /Console: +(\S+)\s+Email: +(\S+)\s+Password: (\S+)\n/.exec(demo.stdout)!;
    const { token } = await new Client(url!).ok('POST', '/v1/sessions', { email, password });
    expect((await new Client(url!, token).ok('GET', 'W/operations?status=waiting')).items).toMatchObject([
      { action: 'sync-dns-records', caller: { kind: 'agent' } },
    ]);
  } finally {
    await demo.stop();
  }
}, 180_000);
