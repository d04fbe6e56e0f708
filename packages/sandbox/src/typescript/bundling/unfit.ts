// Which libraries cannot work in the sandbox. This is advice for the creator: what it misses fails when it is used.
import { type Diagnostic, isLibraryFile } from '@tokenward/contracts';
import { packageOf } from '../imports.js';

export interface Import {
  from: string;
  /** A file, or `node:` and a name, or else the specifier. */
  to: string;
  specifier: string;
  isDynamic: boolean;
}

const SOCKET =
  'needs a socket, and an Action reaches providers only by HTTPS calls through Team; use the HTTP API, or a package built on `fetch`';
const PROCESS =
  'needs a child process, and an Action can start none; use a package written in JavaScript alone';
const NATIVE =
  'needs a native Node addon, which the sandbox cannot load; use a package written in JavaScript alone';

/** By what a file imports, and what it then says. */
const NEEDS: [imported: RegExp, used: RegExp, reason: string][] = [
  [/\.node$|(^|\/)(bindings|node-gyp-build[\w-]*|node-pre-gyp|detect-libc)(\/|$)/, /^/, NATIVE],
  [
    /^node:(net|tls|dgram|http2)$/,
    /\b(connect|createConnection|createServer|createSocket)\b\)?\(|new (\w+\.)?Socket\b/,
    SOCKET,
  ],
  [/^node:(child_process|cluster)$/, /^/, PROCESS],
];

/** Their build for browsers only throws. */
const KNOWN = new Map([['ws', SOCKET]]);

/** They want a socket or a process only for a proxy, pooling, HTTP/2 or finding credentials, none of which an Action needs. */
const TOLERATED =
  /^(agent-base|agentkeepalive|[\w-]*proxy-agent|tunnel(-agent)?|google-auth-library|googleapis-common|gcp-metadata)$/;

/** A diagnostic at each import of the creator's that leads to one. `kept` are the files with code that is used. */
export function unfitLibraries(
  imports: Import[],
  kept: ReadonlySet<string>,
  sources: ReadonlyMap<string, string>,
): Diagnostic[] {
  const needed = imports.filter(
    ({ from, isDynamic }) => isLibraryFile(from) && !isDynamic && !TOLERATED.test(packageOf(from)),
  );
  const importers = new Map<string, string[]>();
  for (const { from, to } of needed)
    importers
      .set(to, importers.get(to) ?? [])
      .get(to)
      ?.push(from);

  const faults = new Map<string, { name: string; reason: string }>();
  for (const [imported, used, reason] of NEEDS) {
    const files = needed
      .filter(({ from, to }) => kept.has(from) && imported.test(to) && used.test(sources.get(from) ?? ''))
      .map(({ from }): [file: string, name: string] => [from, packageOf(from)]);
    for (const [file, name] of files) {
      if (faults.has(file)) continue;
      faults.set(file, { name, reason });
      for (const importer of importers.get(file) ?? []) files.push([importer, name]);
    }
  }

  return imports.flatMap(({ from, to, specifier }) => {
    if (isLibraryFile(from) || !isLibraryFile(to)) return [];
    const asked = packageOf(to);
    const { name = asked, reason = KNOWN.get(asked) } = faults.get(to) ?? {};
    if (!reason) return [];
    const subject = name === asked ? `\`${name}\`` : `\`${asked}\` uses \`${name}\`, which`;
    const lines = sources.get(from)?.split('\n') ?? [];
    const line = lines.findIndex((text) =>
      [`'${specifier}'`, `"${specifier}"`].some((form) => text.includes(form)),
    );
    return {
      file: from,
      line: Math.max(0, line) + 1,
      code: 'library_refused',
      message: `${subject} ${reason}`,
    };
  });
}
