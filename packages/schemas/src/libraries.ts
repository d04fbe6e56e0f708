import { type Library, LIBRARIES, type ProjectFiles } from '@tokenward/contracts';
import { isTable } from './shape.js';
import { visible } from './text.js';

/** Deeper down, a `package.json` only gives a folder its module type or its entry. */
const NODE_PACKAGE = /^(?:.+\/node_modules\/)?((?:@[^/]+\/)?[^/@][^/]*)\/package\.json$/;
/** A wheel may carry others' metadata within it, for the code that it has copied. */
const WHEEL = /(?:^|\/)([^/]+)\.dist-info\/METADATA$/;
const MOST_READ = { packageJson: 1024 * 1024, metadata: 16 * 1024 };

/** A package's libraries by name, each version once. One that does not say what it is goes by its folder. */
export function librariesOf(files: ProjectFiles): Library[] {
  const found = new Map<string, Library>();
  for (const [path, bytes] of files) {
    if (!path.startsWith(LIBRARIES)) continue;
    const inner = path.slice(LIBRARIES.length);
    const [nodeFolder, wheelFolder] = [NODE_PACKAGE.exec(inner)?.[1], WHEEL.exec(inner)?.[1]];
    const folder = nodeFolder ?? wheelFolder;
    if (folder === undefined) continue;
    const said = nodeFolder ? readPackageJson(bytes) : readMetadata(bytes);
    const [name, version] = [shown(said.name) || visible(folder), shown(said.version)];
    found.set(`${name}\0${version}`, { name, version });
  }
  return [...found]
    .sort(([a], [b]) => (a.toLowerCase() < b.toLowerCase() ? -1 : 1))
    .map(([, library]) => library);
}

const shown = (value: unknown): string => (typeof value === 'string' ? visible(value.trim()) : '');

const textOf = (bytes: Uint8Array, most: number): string => new TextDecoder().decode(bytes.subarray(0, most));

function readPackageJson(bytes: Uint8Array): Record<string, unknown> {
  try {
    const json: unknown = JSON.parse(textOf(bytes, MOST_READ.packageJson));
    return isTable(json) ? json : {};
  } catch {
    return {};
  }
}

function readMetadata(bytes: Uint8Array): Record<string, unknown> {
  const [headers = ''] = textOf(bytes, MOST_READ.metadata).split(/\r?\n\r?\n/, 1);
  return { name: /^Name:(.*)$/im.exec(headers)?.[1], version: /^Version:(.*)$/im.exec(headers)?.[1] };
}
