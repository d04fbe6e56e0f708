import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Language } from '@tokenward/schemas';

/** Adds entries at the end of a locale file. Its own entries, layout, byte order mark and line ends stay. */
export function addEntries(dir: string, language: Language, entries: Map<string, string>): void {
  const folder = join(dir, 'locales');
  const file = join(folder, `${language}.json`);
  // Read only now, since a person may have edited it while the model worked.
  const source = existsSync(file) ? readFileSync(file, 'utf8') : '{}\n';
  const held = keysOf(source, file);
  const lines = [...entries]
    .filter(([msgid]) => !held.includes(msgid))
    .map((pair) => pair.map((text) => JSON.stringify(text)).join(': '));
  if (lines.length === 0) return;

  const newline = source.includes('\r\n') ? '\r\n' : '\n';
  const indent = /^[ \t]+(?=")/m.exec(source)?.[0] ?? '  ';
  const end = source.lastIndexOf('}');
  const head = source.slice(0, end).trimEnd() + (held.length > 0 ? ',' : '');
  const added = lines.map((line) => newline + indent + line).join(',');

  // An interruption leaves the old file or the new one, and a hidden draft is never uploaded.
  const draft = join(folder, `.${language}.json.${process.pid}`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(draft, head + added + newline + source.slice(end), { flush: true });
  renameSync(draft, file);
}

function keysOf(source: string, file: string): string[] {
  try {
    // Trimming drops a byte order mark too.
    return Object.keys(JSON.parse(source.trim()));
  } catch {
    throw new Error(`${file} is no longer valid JSON, so nothing was added to it.`);
  }
}
