import { expect, it } from '@jest/globals';
import { PLANTS } from './plants.js';
import { runFaults } from './report.js';

const SMALL = ['--mode', 'embedded', '--count', '100'];

it('finds nothing where nothing is planted', async () => {
  const { code, violations, figures } = await runFaults(...SMALL, '--fault', 'none');
  expect({ code, violations }).toEqual({ code: 0, violations: {} });
  expect(figures.operations).toBeGreaterThanOrEqual(100);
}, 300_000);

it.each(Object.keys(PLANTS))(
  'catches what is planted: %s',
  async (kind) => {
    const { code, violations } = await runFaults(...SMALL, '--plant', kind);
    expect({ code, found: Object.keys(violations) }).toEqual({ code: 1, found: [kind] });
  },
  300_000,
);
