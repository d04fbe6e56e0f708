import { posix } from 'node:path';
import { importedFile, isRelative } from '@tokenward/sandbox/imports';
import { ts } from './api.js';
import type { Job } from './describe.js';
import { PROJECT, SDK } from './folders.js';

export const SDK_NAME = '@tokenward/sdk';

/** For a library that offers nothing under `types`, `import` or `default`. */
const OTHER_CONDITIONS = ['browser', 'worker', 'module', 'node', 'require'];

export type Resolver = (name: ts.StringLiteralLike, from: ts.SourceFile) => ts.ResolvedModuleFull | undefined;

/** Finds the file that an import means: in format 1 by the sandbox's own rule, and in format 2 as a bundler does. */
export function resolver(job: Job, options: ts.CompilerOptions, host: ts.ModuleResolutionHost): Resolver {
  const cache = ts.createModuleResolutionCache(PROJECT, (path) => path, options);
  const sources = new Map([...job.files].filter(([file]) => file.endsWith('.ts')));

  return (name, from) => {
    const { text } = name;
    const { fileName } = from;
    if (text === SDK_NAME) return fileAt(`${SDK}index.d.ts`);
    if (fileName.startsWith(SDK)) {
      const path = posix.join(posix.dirname(fileName), text.replace(/\.js$/, '.d.ts'));
      return isRelative(text) ? fileAt(path) : undefined;
    }
    if (job.format === 1) {
      const file = importedFile(text, fileName.slice(PROJECT.length), sources);
      return file === undefined ? undefined : fileAt(PROJECT + file);
    }
    // The made-up folders' names mean nothing to the bundler.
    const leaves =
      isRelative(text) && posix.join(fileName.slice(PROJECT.length), '..', text).startsWith('..');
    if (text.startsWith('/') || (fileName.startsWith(PROJECT) && leaves)) return undefined;
    const mode = ts.getModeForUsageLocation(from, name, options);
    return (
      ts.resolveModuleName(text, fileName, options, host, cache, undefined, mode).resolvedModule ??
      ts.resolveModuleName(text, fileName, { ...options, customConditions: OTHER_CONDITIONS }, host)
        .resolvedModule
    );
  };
}

function fileAt(path: string): ts.ResolvedModuleFull {
  return { resolvedFileName: path, extension: path.endsWith('.d.ts') ? ts.Extension.Dts : ts.Extension.Ts };
}
