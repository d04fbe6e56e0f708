import { existsSync, mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT } from '../../scripts/workspaces.js';

export function link(modules: string, name: string, target: string): void {
  mkdirSync(dirname(join(modules, name)), { recursive: true });
  symlinkSync(target, join(modules, name));
}

/** Where this checkout has the third-party package that the workspace in `folder` imports. */
export function installed(name: string, folder = ''): string {
  const own = join(ROOT, folder, 'node_modules', name);
  return realpathSync(existsSync(own) ? own : join(ROOT, 'node_modules', name));
}
