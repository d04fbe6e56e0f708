import { expect, test } from '@jest/globals';
import fc from 'fast-check';
// From the build, since Jest cannot transform `import = require`.
import { parseDoc } from '../../dist/typescript/jsdoc.js';

test.each([
  ['/** Mail a@b.com, `x @y z` or {@link Zone}. */', ['Mail a@b.com, `x @y z` or {@link Zone}.']],
  ['/** @pattern @home @maxLength 9 */', [{ pattern: '@home' }, { maxLength: 9 }]],
  ['/** @pattern ^[a-z ]+ @b$ */', [{ pattern: '^[a-z ]+ @b$' }]],
  ['/** @pattern 123 @uniqueItems false */', [{ pattern: '123' }, { uniqueItems: false }]],
  ['/** @pattern ^a$ @maxlength 3 */', [{ pattern: '^a$' }, { maxlength: 3 }]],
  ['/** @maxLength: 3 */', [{ maxLength: ': 3' }]],
  ['/** @maximum 9007199254740993 @pattern */', [{ maximum: null }, { pattern: null }]],
  ['/** Old.\n * @deprecated Use another.\n */', ['Old.']],
])('reads %j', (comment, notes) => {
  expect(parseDoc(comment)).toEqual(notes);
});

test('keeps any one-word pattern as it is written, on one line or several', () => {
  const pattern = fc.string({ unit: fc.constantFrom(...'ab@{}\\`*^$(|:'), minLength: 1 });
  fc.assert(
    fc.property(pattern, fc.nat(), fc.constantFrom(' ', '\n   * '), (pattern, maxLength, gap) => {
      const comment = `/**${gap}Words.${gap}@pattern ${pattern}${gap}@maxLength ${maxLength} */`;
      expect(parseDoc(comment)).toEqual(['Words.', { pattern }, { maxLength }]);
    }),
    { seed: 1 },
  );
});
