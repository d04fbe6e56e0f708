import type { ProjectFiles } from '@tokenward/contracts';
import { LIBRARIES } from '@tokenward/contracts';
import enhanced, { type FileSystem, type ResolveRequest } from 'enhanced-resolve';
import { posix } from 'node:path';
import { importedFile } from '../imports.js';

export interface Resolved {
  file: string;
  /** Whether its package says so, which changes what a default import of CommonJS gives. */
  isModule: boolean;
  sideEffects: boolean;
}

const MODULES = '/node_modules/';

const toPath = (file: string): string => `/${file}`.replace(`/${LIBRARIES}`, MODULES);
const toFile = (path: string): string =>
  path.startsWith(MODULES) ? LIBRARIES + path.slice(MODULES.length) : path.slice(1);

/** All the disk that the resolver sees. */
function inMemory(files: ProjectFiles): FileSystem {
  const folders = new Set(['/']);
  for (const file of files.keys())
    for (let path = posix.dirname(toPath(file)); !folders.has(path); path = posix.dirname(path))
      folders.add(path);
  const noFile = Object.assign(new Error('no such file'), { code: 'ENOENT' });
  const missing = (): never => {
    throw noFile;
  };
  // A package.json is asked for at each import, and may be large.
  const parsed = new Map<string, unknown>();
  return {
    readJsonSync(path: string) {
      if (!parsed.has(path))
        parsed.set(path, JSON.parse(new TextDecoder().decode(files.get(toFile(path)) ?? missing())));
      return parsed.get(path);
    },
    statSync(path: string) {
      const [isFile, isFolder] = [files.has(toFile(path)), folders.has(path.replace(/(?<=.)\/$/, ''))];
      return isFile || isFolder ? { isFile: () => isFile, isDirectory: () => isFolder } : missing();
    },
  } as unknown as FileSystem;
}

/**
 * Finds what a specifier means among `files`, or `false` where a package says that a browser needs nothing. A package's
 * build for workers or browsers is preferred, since it uses `fetch`.
 */
export function createResolver(files: ProjectFiles) {
  const fileSystem = inMemory(files);
  const resolverFor = (conditionNames: string[], mainFields: string[]) =>
    enhanced.ResolverFactory.createResolver({
      ...{ fileSystem, conditionNames, mainFields },
      aliasFields: ['browser'],
      extensions: ['.js', '.json', '.mjs', '.cjs'],
      symlinks: false,
      useSyncFileSystemCalls: true,
    });
  const resolvers = {
    import: ['browser', 'node'].map((host) =>
      resolverFor(['worker', host, 'import'], ['browser', 'module', 'main']),
    ),
    require: ['browser', 'node'].map((host) =>
      resolverFor(['worker', host, 'require'], ['browser', 'main', 'module']),
    ),
  };

  return function resolve(
    specifier: string,
    from: string,
    kind: keyof typeof resolvers,
  ): Resolved | false | undefined {
    const own = from.startsWith(LIBRARIES) ? undefined : importedFile(specifier, from, files);
    if (own) return { file: own, isModule: false, sideEffects: true };
    for (const resolver of resolvers[kind]) {
      let found: ResolveRequest | undefined;
      resolver.resolve(
        {},
        posix.dirname(toPath(from)),
        specifier,
        {},
        (_error, _path, request) => (found = request),
      );
      if (found?.path === false) return false;
      if (!found || !files.has(toFile(found.path))) continue;
      const file = toFile(found.path);
      const { type, sideEffects } = file.startsWith(LIBRARIES) ? (found.descriptionFileData ?? {}) : {};
      return { file, isModule: type === 'module', sideEffects: sideEffects !== false };
    }
    return undefined;
  };
}
