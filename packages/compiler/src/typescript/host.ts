import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, posix } from 'node:path';
import { importedFile } from '@tokenward/sandbox/imports';
import { ts } from './api.js';

// The compiler sees three made-up folders. No name that an Assistant writes becomes a path on disk.
export const PROJECT = '/project/';
export const SDK = '/sdk/';
const LIB = '/lib/';

export const SDK_NAME = '@tokenward/sdk';

/** The text of a package's `.ts` files, by path. */
export type Sources = ReadonlyMap<string, string>;

const OPTIONS: ts.CompilerOptions = {
  target: ts.ScriptTarget.ES2023,
  lib: ['lib.es2023.d.ts'],
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  moduleDetection: ts.ModuleDetectionKind.Force,
  allowImportingTsExtensions: true,
  // Each file is transpiled on its own before it runs.
  isolatedModules: true,
  strict: true,
  types: [],
  noEmit: true,
};

export function createProgram(sources: Sources): ts.Program {
  const sdk = dirname(createRequire(import.meta.url).resolve(SDK_NAME));
  const served = new Map<string, () => string>([
    ...declarations(dirname(ts.getDefaultLibFilePath(OPTIONS)), LIB, /^lib\.(es|decorators).*\.d\.ts$/),
    ...declarations(sdk, SDK, /\.d\.ts$/),
    ...declarations(join(sdk, 'contracts'), `${SDK}contracts/`, /\.d\.ts$/),
    ...declarations(dirname(sdk), SDK, /^globals\.d\.ts$/),
    ...[...sources].map(([file, text]) => [PROJECT + file, () => text] as const),
  ]);
  const host: ts.CompilerHost = {
    fileExists: (path) => served.has(path),
    readFile: (path) => served.get(path)?.(),
    getSourceFile(path, options) {
      const text = host.readFile(path);
      return text === undefined
        ? undefined
        : ts.createSourceFile(path, text, options, path.startsWith(PROJECT));
    },
    resolveModuleNameLiterals: (names, from) =>
      names.map(({ text }) => {
        const path = from.startsWith(SDK)
          ? posix.join(posix.dirname(from), text.replace(/\.js$/, '.d.ts'))
          : resolveImport(text, from, sources);
        const extension = path?.endsWith('.d.ts') ? ts.Extension.Dts : ts.Extension.Ts;
        return { resolvedModule: path === undefined ? undefined : { resolvedFileName: path, extension } };
      }),
    getDefaultLibFileName: (options) => LIB + ts.getDefaultLibFileName(options),
    getDefaultLibLocation: () => LIB,
    getCurrentDirectory: () => PROJECT,
    getCanonicalFileName: (path) => path,
    useCaseSensitiveFileNames: () => true,
    getNewLine: () => '\n',
    writeFile: () => undefined,
    jsDocParsingMode: ts.JSDocParsingMode.ParseNone,
  };
  const roots = [...sources.keys()].filter((file) => /^(actions|lib)\//.test(file)).sort();
  return ts.createProgram([`${SDK}globals.d.ts`, ...roots.map((file) => PROJECT + file)], OPTIONS, host);
}

/** The SDK or one of the package's own files, and nothing else. */
export function resolveImport(name: string, from: string, sources: Sources): string | undefined {
  if (name === SDK_NAME) return `${SDK}index.d.ts`;
  const file = importedFile(name, from.slice(PROJECT.length), sources);
  return file && PROJECT + file;
}

function declarations(folder: string, servedAs: string, wanted: RegExp) {
  return readdirSync(folder)
    .filter((name) => wanted.test(name))
    .map((name) => [servedAs + name, () => readFileSync(join(folder, name), 'utf8')] as const);
}
