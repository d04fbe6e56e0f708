import { isIgnored } from '@tokenward/archive';
import { watch as watchFolder } from 'chokidar';
import { once } from 'node:events';
import { relative, sep } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { inert, style, tell } from '../terminal.js';

/** Not every file, since the command's own output may be going to one in the project. */
const SOURCE = /\.([cm]?[jt]s|py|toml|whl)$|^package(-lock)?\.json$|\/.*\.json$/;
/** An editor may save in several steps. */
const SETTLE_MS = 100;

/** Runs `work` now and after each save in `dir`, one run at a time, until Ctrl-C. */
export async function watch(dir: string, work: () => Promise<void>): Promise<never> {
  const pathOf = (location: string) => relative(dir, location).replaceAll(sep, '/');
  const watcher = watchFolder(dir, {
    ignoreInitial: true,
    followSymlinks: false,
    ignored: (location) => isIgnored(pathOf(location)),
  });
  let onSave = (): void => undefined;
  watcher.on('all', (_, location) => SOURCE.test(pathOf(location)) && onSave());
  await once(watcher, 'ready');

  for (;;) {
    const saved = new Promise<void>((resolve) => (onSave = resolve));
    await work().catch(({ message }: Error) => message && tell(inert(message.trimEnd())));
    tell(style.dim('Waiting for a change. Ctrl-C stops.'));
    await saved;
    await setTimeout(SETTLE_MS);
  }
}
