import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { tableOf, toJson } from './terminal.js';

const CONTROL = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u;
const hostile = fc.string({
  unit: fc.oneof(
    fc.constantFrom('\n', '\r', '\t', '\x1b', '\x7f', '\x9b', '\u202e', '\u2028', '\u{e0041}'),
    fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }),
  ),
});

it('gives each row of a table one line, with no control character', () =>
  fc.assert(
    fc.property(fc.array(fc.array(hostile, { maxLength: 4 })), (rows) => {
      expect(tableOf(rows).map((line) => CONTROL.test(line))).toEqual(rows.map(() => false));
    }),
    { seed: 1 },
  ));

it('aligns columns by what is shown, in a table of any length', () => {
  expect(
    tableOf([
      ['a\x1b', 'b'],
      ['c', 'd'],
    ]),
  ).toEqual(['a<U+001B>  b', 'c          d']);
  expect(tableOf(Array.from({ length: 200_000 }, () => ['a']))).toHaveLength(200_000);
});

it('writes JSON that has no control character, and parses to the same value', () =>
  fc.assert(
    fc.property(hostile, (text) => {
      expect(toJson({ text })).not.toMatch(CONTROL);
      expect(JSON.parse(toJson({ text }))).toEqual({ text });
    }),
    { seed: 1 },
  ));
