import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { type Format, isLibraryFile, LIBRARIES } from '@tokenward/contracts';
import { ts } from './api.js';
import type { Job } from './describe.js';
import { LIB, NODE_MODULES, PROJECT, SDK } from './folders.js';
import { type Resolver, resolver, SDK_NAME } from './resolution.js';

const COMMON: ts.CompilerOptions = {
  target: ts.ScriptTarget.ES2023,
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

const OPTIONS: Record<Format, ts.CompilerOptions> = {
  1: { ...COMMON, lib: ['lib.es2023.d.ts'] },
  2: { ...COMMON, lib: ['lib.es2025.d.ts'], resolveJsonModule: true },
};

const GLOBALS: Record<Format, string[]> = { 1: ['globals.d.ts'], 2: ['globals.d.ts', 'globals-2.d.ts'] };

/** The files that are checked even if nothing imports them. */
const ROOTS: Record<Format, RegExp> = {
  1: /^(actions|lib)\/.*\.ts$/s,
  2: /^(actions|lib)\/.*(?<!\.test|\.spec)\.ts$|^(types\/.*|[^/]*)\.d\.ts$/s,
};

/** Some libraries depend on Node's types, which would promise what the sandbox lacks. */
const NODE_TYPES = /^(\.libraries|.*\/node_modules)\/@types\/node\//;

const sdk = dirname(createRequire(import.meta.url).resolve(SDK_NAME));

/** The language's and the SDK's declarations: all that is ever read from disk. */
const OURS = new Map<string, Uint8Array>([
  ...declarations(dirname(ts.getDefaultLibFilePath(COMMON)), LIB, /^lib\.(es|decorators).*\.d\.ts$/),
  ...declarations(sdk, SDK, /\.d\.ts$/),
  ...declarations(join(sdk, 'contracts'), `${SDK}contracts/`, /\.d\.ts$/),
  ...declarations(dirname(sdk), SDK, /^globals.*\.d\.ts$/),
]);
const parsed = new Map<string, ts.SourceFile>();

/** A program that reads the package from memory. */
export function createProgram(job: Job): { program: ts.Program; resolve: Resolver } {
  const options = OPTIONS[job.format];
  const served = new Map(OURS);
  for (const [file, bytes] of job.files) {
    if (!isLibraryFile(file)) served.set(PROJECT + file, bytes);
    else if (!NODE_TYPES.test(file)) served.set(NODE_MODULES + file.slice(LIBRARIES.length), bytes);
  }
  const folders = new Set<string>();
  for (const path of served.keys()) {
    for (let end = path.lastIndexOf('/'); end > 0 && !folders.has(path.slice(0, end));) {
      folders.add(path.slice(0, end));
      end = path.lastIndexOf('/', end - 1);
    }
  }

  const decoder = new TextDecoder();
  const host: ts.CompilerHost = {
    fileExists: (path) => served.has(path),
    directoryExists: (path) => path === '/' || folders.has(path.replace(/\/$/, '')),
    readFile(path) {
      const bytes = served.get(path);
      return bytes && decoder.decode(bytes);
    },
    getSourceFile(path, options) {
      const text = parsed.has(path) ? undefined : host.readFile(path);
      if (text === undefined) return parsed.get(path);
      const source = ts.createSourceFile(path, text, options, path.startsWith(PROJECT));
      if (OURS.has(path)) parsed.set(path, source);
      return source;
    },
    resolveModuleNameLiterals: (names, _path, _redirect, _options, from) =>
      names.map((name) => ({ resolvedModule: resolve(name, from) })),
    getDefaultLibFileName: (options) => LIB + ts.getDefaultLibFileName(options),
    getDefaultLibLocation: () => LIB,
    getCurrentDirectory: () => PROJECT,
    getCanonicalFileName: (path) => path,
    useCaseSensitiveFileNames: () => true,
    getNewLine: () => '\n',
    writeFile: () => undefined,
    jsDocParsingMode: ts.JSDocParsingMode.ParseNone,
  };
  const resolve = resolver(job, options, host);
  const roots = [...job.files.keys()].filter((file) => ROOTS[job.format].test(file)).sort();
  const paths = [...GLOBALS[job.format].map((file) => SDK + file), ...roots.map((file) => PROJECT + file)];
  return { program: ts.createProgram(paths, options, host), resolve };
}

function declarations(folder: string, servedAs: string, wanted: RegExp) {
  return readdirSync(folder)
    .filter((name) => wanted.test(name))
    .map((name) => [servedAs + name, readFileSync(join(folder, name))] as const);
}
