import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { inRepo } from '../support/processes.js';

const READERS = ['apps/controller/src', 'apps/team/src', 'apps/oauth-broker/src', 'packages/service/src'];

const settingsIn = (texts: string[]) =>
  [...new Set(texts.join('\n').match(/\bTOKENWARD_[A-Z_]+(?<!_FILE)\b/g))].sort();

it('documents every setting that is read, and no other', () => {
  const sources = READERS.map(inRepo).flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((file) => /(?<!\.spec)\.ts$/.test(file))
      .map((file) => join(folder, file)),
  );
  const read = [...sources, inRepo('docker-compose.yml')].map((file) => readFileSync(file, 'utf8'));
  const rows = readFileSync(inRepo('docs/deployment.md'), 'utf8').match(/^\| `.*/gm)!;
  expect(settingsIn(rows)).toEqual(settingsIn(read));
});
