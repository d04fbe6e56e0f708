import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** Stops the shared platforms. Each removes its own folder last. */
export default async function () {
  const folder = process.env.TEST_RUN_FOLDER;
  const states = readdirSync(folder)
    .filter((name) => name.endsWith('.json'))
    .map((name) => JSON.parse(readFileSync(join(folder, name), 'utf8')));
  for (const { pid } of states) process.kill(pid);
  for (let tries = 0; tries < 600 && states.some(({ settings }) => existsSync(settings.TMPDIR)); tries++)
    await sleep(50);
  rmSync(folder, { recursive: true });
}
