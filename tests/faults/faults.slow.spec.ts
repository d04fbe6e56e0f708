import { expect, it } from '@jest/globals';
import { onServers } from '../support/servers.js';
import { runFaults } from './report.js';

const COUNT = 200;

async function expectToSurvive(mode: string, faults: string[]) {
  const chosen = faults.flatMap((name) => ['--fault', name]);
  const report = await runFaults('--mode', mode, '--count', String(COUNT), ...chosen);
  expect(report.violations).toEqual({});
  expect(report.code).toBe(0);
  expect([...report.faults, ...Object.keys(report.skipped)].sort()).toEqual(faults.sort());
  expect(report.figures.statuses.succeeded).toBeGreaterThan(COUNT * 0.75);
  expect(report.figures['plans struck while half applied']).toBeGreaterThanOrEqual(report.faults.length);
  // The refresh that was in flight when the broker was killed.
  expect(report.figures['connections lost']).toBeGreaterThan(0);
}

// `npm run faults` has them all, with the other freezes, which take most of its time.
onServers('two of each app', () => {
  it('keep every promise through kills, crashes, a freeze, a flush and full disks', async () => {
    await expectToSurvive('servers', [
      ...['kill Controller 1', 'kill every Team', 'kill broker 2', 'restart PostgreSQL', 'restart Redis'],
      ...[
        'freeze a Controller',
        'flush Redis',
        'flush unread reports',
        "fill PostgreSQL's disk",
        "fill Redis's disk",
      ],
    ]);
  }, 600_000);
});

it('`tokenward up` keeps every promise through kills and a full disk', async () => {
  await expectToSurvive('embedded', [
    'kill the process and its sandboxes',
    'kill the sandboxes',
    "fill the data folder's disk",
  ]);
}, 600_000);
