import * as sdk from '@tokenward/sdk';

type Exports = Record<string, unknown>;

/** One of the project's files as CommonJS, with the path behind each specifier that it imports. */
export type ModuleDefinition = [
  path: string,
  links: [specifier: string, path: string][],
  body: (exports: Exports, require: (specifier: string) => unknown) => void,
];

const definitions = new Map<string, ModuleDefinition>();
const loaded = new Map<string, Exports>();

export function define(definition: ModuleDefinition): void {
  definitions.set(definition[0], definition);
}

export function load(path: string): Exports {
  const known = loaded.get(path);
  if (known) return known;
  const [, links, body] = definitions.get(path) as ModuleDefinition;
  const exports = {};
  loaded.set(path, exports);
  body(exports, (specifier) => {
    if (specifier === '@tokenward/sdk') return sdk;
    const link = links.find(([written]) => written === specifier);
    if (link) return load(link[1]);
    throw new Error(
      `cannot import '${specifier}': an Action imports only @tokenward/sdk and its project's .ts files`,
    );
  });
  return exports;
}
