import { existsSync, readFileSync } from 'node:fs';
import type { Format } from './contracts/channel.js';

/** The format of the Assistant in the current folder, which is where its tests are run. */
export function formatHere(): Format {
  const manifest = existsSync('shimpz.toml') ? readFileSync('shimpz.toml', 'utf8') : '';
  return /\bspec"?\s*=\s*2\b/.test(manifest) ? 2 : 1;
}
