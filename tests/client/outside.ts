import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BASE_ENV, REGISTRY_ENV } from '../support/processes.js';

/** npm passes its own project on to the scripts that it runs, such as these tests. */
const OF_THIS_PROJECT = /^npm_config_(local_prefix|prefix|workspace|user_agent)/i;

export function npm(cwd: string, ...args: string[]): string {
  const registry = Object.entries(REGISTRY_ENV).filter(([name]) => !OF_THIS_PROJECT.test(name));
  const env = { ...BASE_ENV, ...Object.fromEntries(registry) };
  return execFileSync('npm', [...args, '--loglevel=error'], { cwd, env, encoding: 'utf8' });
}

/** Makes the folder a project, and installs the tarball there with its dependencies from the registry. */
export function installInto(project: string, tarball: string): void {
  writeFileSync(join(project, 'package.json'), '{"private": true, "type": "module"}');
  npm(project, 'install', '--prefer-offline', '--no-audit', '--no-fund', tarball);
}
