import { existsSync, readFileSync } from 'node:fs';
import type { Format } from '../contracts/channel.js';

/** What the kit takes from `shimpz.toml`. */
export interface Manifest {
  format: Format;
  /** Each of `network.reads`, which are all POSTs. */
  reads: { host: string; path: string }[];
}

const MULTILINE_STRING_OR_COMMENT = /"""[^]*?"""|'''[^]*?'''|("(?:\\.|[^"\\\n])*"|'[^'\n]*')|#.*/g;
const READS = /\breads"?\s*=\s*\[([^\]]*)\]|\[\[\s*network\.reads\s*\]\]([^[]*)/g;

/** That of the current folder, which is where an Assistant's tests are run. */
export function manifestHere(): Manifest {
  return readManifest(existsSync('shimpz.toml') ? readFileSync('shimpz.toml', 'utf8') : '');
}

/** The SDK has no dependencies, and so no TOML parser. This reads a manifest that `check` accepts. */
export function readManifest(source: string): Manifest {
  const text = source.replace(MULTILINE_STRING_OR_COMMENT, '$1');
  const reads = [...text.matchAll(READS)]
    .flatMap(([, inline, table = '']) => inline?.split('}') ?? table)
    .flatMap((entry) => {
      const [host, path] = ['host', 'path'].map(
        (key) => new RegExp(`\\b${key}"?\\s*=\\s*(["'])(.*?)\\1`).exec(entry)?.[2],
      );
      return host && path ? { host, path } : [];
    });
  return { format: /\bspec"?\s*=\s*2\b/.test(text) ? 2 : 1, reads };
}
