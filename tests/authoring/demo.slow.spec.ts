import { expect, it } from '@jest/globals';
import { Client } from '../support/client.js';
import { CLI, start, until } from '../support/processes.js';

it('tokenward demo --keep leaves one request waiting', async () => {
  const demo = start([CLI, 'demo', '--keep'], {});
  try {
    const [, url, email, password] = await until(() =>
      /Console: +(\S+)\s+Email: +(\S+)\s+Password: (\S+)\n/.exec(demo.stdout),
    );
    const { token } = await new Client(url!).ok('POST', '/v1/sessions', { email, password });
    expect((await new Client(url!, token).ok('GET', 'W/operations?status=waiting')).items).toMatchObject([
      { action: 'sync-dns-records', caller: { kind: 'agent' } },
    ]);
  } finally {
    await demo.stop();
  }
}, 180_000);
