import { expect, jest, test } from '@jest/globals';
import { mkdtempSync, rmdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isOurs } from './is-ours.js';

test("is false for another user's folder, and for one that is gone", () => {
  const folder = mkdtempSync(join(tmpdir(), 'ours-'));
  const answers = [isOurs(folder)];
  const another = process.geteuid!() + 1;
  jest.spyOn(process as { geteuid(): number }, 'geteuid').mockReturnValueOnce(another);
  answers.push(isOurs(folder));
  rmdirSync(folder);
  expect([...answers, isOurs(folder)]).toEqual([true, false, false]);
});
