import { randomBytes } from 'node:crypto';
import { expect, it } from '@jest/globals';
import { LIMITS } from '@tokenward/contracts';
import { digestProject, packProject, unpackProject } from './index.js';

it('fits the largest package, even one that does not compress', async () => {
  const size = Math.floor(LIMITS.packageBytes / LIMITS.packageFiles);
  const files = new Map(
    Array.from({ length: LIMITS.packageFiles }, (_, index) => [
      index ? `${'é'.repeat(120)}${index}` : 'shimpz.toml',
      randomBytes(size),
    ]),
  );
  const unpacked = await unpackProject(await packProject(files));
  expect(unpacked.ok && digestProject(unpacked.value)).toBe(digestProject(files));
}, 120_000);
