import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, it } from '@jest/globals';
import { ROUTES } from '../../sdk/src/testing/routes.js';
import { pytest, withPytest } from './pytest.js';

withPytest(
  'shimpz',
  () => {
    it('passes its pytest suite', () => {
      const run = pytest(fileURLToPath(new URL('..', import.meta.url)));
      expect(run).toEqual({ code: 0, output: expect.stringMatching(/\d+ passed/) });
    });
  },
  ['httpx', 'pydantic', 'requests'],
);

it("has the catalog's routes (if not, build and run packages/sdk-python/scripts/write-routes.js)", () => {
  const written = readFileSync(new URL('../src/shimpz/testing/routes.json', import.meta.url), 'utf8');
  expect(JSON.parse(written)).toEqual(ROUTES);
});
