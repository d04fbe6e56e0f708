// npm run faults. See docs/faults.md. Each mode runs in a process of its own, since it needs a mount namespace.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inRepo } from '../support/processes.js';
import { privateMounts } from './disks.js';
import { readOptions } from './options.js';
import type { Run } from './run.js';

// The run gets the terminal's signal too, and needs its folder until it has stopped.
let interrupted = false;
process.on('SIGINT', () => (interrupted = true));

for (const options of readOptions(process.argv.slice(2))) {
  const folder = mkdtempSync(join(tmpdir(), 'tokenward-faults-'));
  // Under root, the servers run as another user.
  chmodSync(folder, 0o711);
  const { command, refusal } = privateMounts(folder);
  const run: Run = { ...options, folder, whyNoDisks: refusal };
  const [program, ...args] = [...command, process.execPath, '--import', 'tsx'];
  const child = spawn(program, [...args, inRepo('tests/faults/run.ts'), JSON.stringify(run)], {
    stdio: 'inherit',
    env: { ...process.env, DATABASE_URL: undefined, REDIS_URL: undefined },
  });
  const [code] = await once(child, 'exit');
  rmSync(folder, { recursive: true, force: true });
  if (code !== 0) process.exitCode = 1;
  if (interrupted) break;
}
