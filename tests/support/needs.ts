import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe } from '@jest/globals';
import { Sandbox } from '@tokenward/sandbox';

/** `describe`, or a skip that gives the reason. CI never skips. */
export function unless(reason: string | undefined) {
  return (name: string, suite: () => void) =>
    reason && !process.env.CI ? describe.skip(`${name} (skipped: ${reason})`, suite) : describe(name, suite);
}

const sandbox = new Sandbox({ python: process.env.TOKENWARD_PYTHON, spares: 0 });
const python = await sandbox.status('python');
await sandbox.close();

export const withPython = unless(python.available ? undefined : python.reason);

export const CHROMIUM =
  process.env.CHROMIUM ??
  (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)))
    .find((path) => existsSync(path));

export const withChromium = unless(CHROMIUM ? undefined : 'needs chromium on the PATH, or CHROMIUM');
