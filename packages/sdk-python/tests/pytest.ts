import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe } from '@jest/globals';

const venv = fileURLToPath(new URL('../../../.venv/bin/python', import.meta.url));
const python = existsSync(venv) ? venv : 'python3';

/** Runs pytest as its own command would, without the current folder on the import path. */
export function pytest(cwd: string, ...args: string[]) {
  const command = ['-I', '-B', '-m', 'pytest', '-q', '-p', 'no:cacheprovider', ...args];
  const { status, stdout, stderr } = spawnSync(python, command, { cwd, encoding: 'utf8' });
  return { code: status, output: `${stdout}${stderr}` };
}

const probe = 'import sys, pytest; sys.exit(sys.version_info < (3, 11))';
const missing = spawnSync(python, ['-I', '-c', probe]).status !== 0;

export function withPytest(name: string, suite: () => void): void {
  if (missing && !process.env.CI) describe.skip(`${name} (skipped: needs Python 3.11+ with pytest)`, suite);
  else describe(name, suite);
}
