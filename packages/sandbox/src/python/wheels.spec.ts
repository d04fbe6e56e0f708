import { expect, test } from '@jest/globals';
import { requireFittingWheels } from './wheels.js';

const target = { version: '3.12', platform: 'manylinux_2_28_x86_64' };
const check = (tags: string[], aim = target) => {
  const wheel = Buffer.from(tags.map((tag) => `Tag: ${tag}\r\n`).join(''));
  return () => requireFittingWheels(new Map([['.libraries/a_b-1.0.dist-info/WHEEL', wheel]]), aim);
};

test.each([
  'py2.py3-none-any',
  'py310-none-any',
  'py3-none-linux_x86_64',
  'cp312-cp312-manylinux_2_28_x86_64',
  'cp312-cp312-musllinux_1_1_x86_64.manylinux2014_x86_64',
  'cp39-abi3-manylinux_2_5_x86_64',
])('takes a wheel for %s', (tag) => {
  expect(check(['py2-none-any', tag])).not.toThrow();
});

test.each([
  'py2-none-any',
  'cp311-cp311-manylinux_2_17_x86_64',
  'cp312-cp312t-manylinux_2_17_x86_64',
  'cp313-abi3-manylinux_2_17_x86_64',
  'cp312-cp312-manylinux_2_34_x86_64',
  'cp312-cp312-manylinux2014_aarch64',
  'cp312-cp312-musllinux_1_1_x86_64',
  'cp312-cp312-macosx_11_0_arm64',
  'cp312-cp312-win_amd64',
])('says how to pack again, given a wheel for %s', (tag) => {
  expect(check([tag])).toThrow(
    /`a_b`.*tokenward pack --python-version 3.12 --platform manylinux_2_28_x86_64/,
  );
});

test("takes an older macOS's wheel for both processors", () => {
  const mac = { version: '3.12', platform: 'macosx_14_0_arm64' };
  expect(check(['cp312-cp312-macosx_10_13_universal2'], mac)).not.toThrow();
});

test('does not work through more tags than any real package has', () => {
  const costly = `${'a.'.repeat(50)}-${'a.'.repeat(50)}-any`;
  expect(check([costly])).toThrow();
  expect(check(Array<string>(1000).fill(costly))).not.toThrow();
});
