import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe } from '@jest/globals';

const venv = fileURLToPath(new URL('../../../.venv/bin/python', import.meta.url));
export const python = existsSync(venv) ? venv : 'python3';

/** Runs pytest as its own command would, without the current folder on the import path. */
export function pytest(cwd: string, ...args: string[]) {
  const command = ['-I', '-B', '-m', 'pytest', '-q', '-p', 'no:cacheprovider', ...args];
  const { status, stdout, stderr } = spawnSync(python, command, { cwd, encoding: 'utf8' });
  return { code: status, output: `${stdout}${stderr}` };
}

/** Skips where Python lacks pytest or one of `modules`, except in CI. */
export function withPytest(name: string, suite: () => void, modules: string[] = []): void {
  const needed = ['pytest', ...modules].join(', ');
  const probe = `import sys, ${needed}; sys.exit(sys.version_info < (3, 11))`;
  if (process.env.CI || spawnSync(python, ['-I', '-c', probe]).status === 0) describe(name, suite);
  else describe.skip(`${name} (skipped: needs Python 3.11+ with ${needed})`, suite);
}
