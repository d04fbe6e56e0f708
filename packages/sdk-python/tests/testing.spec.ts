import { fileURLToPath } from 'node:url';
import { expect, it } from '@jest/globals';
import { pytest, withPytest } from './pytest.js';

withPytest('shimpz.testing', () => {
  it('passes its pytest suite', () => {
    const run = pytest(fileURLToPath(new URL('..', import.meta.url)));
    expect(run).toEqual({ code: 0, output: expect.stringMatching(/\d+ passed/) });
  });
});
