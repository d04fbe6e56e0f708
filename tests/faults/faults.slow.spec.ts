import { expect, it } from '@jest/globals';
import { inRepo, runToEnd } from '../support/processes.js';
import { onServers } from '../support/servers.js';

onServers('two of each app', () => {
  it('keep every promise while each is killed, both servers crash and Redis is flushed', async () => {
    const { stdout, stderr } = await runToEnd(
      ['--import', 'tsx', inRepo('tests/faults/main.ts'), '180'],
      {},
      inRepo(''),
    );
    expect(stderr).toContain('survived: flush Redis');
    const { figures, violations } = JSON.parse(stdout);
    expect(Object.entries<unknown[]>(violations).filter(([, found]) => found.length > 0)).toEqual([]);
    expect(figures.operations).toBe(180 + 28);
    expect(figures['plans that lost an attempt after their first write']).toBeGreaterThan(0);
    expect(figures.succeeded).toBeGreaterThan(120);
    expect(figures['token refreshes']).toBeGreaterThan(0);
  }, 240_000);
});
