import { type Diagnostic, isLibraryFile, type ProjectFiles } from '@tokenward/contracts';
import { build, type BuildFailure, type Loader, type Plugin } from 'esbuild';
import { isBuiltin } from 'node:module';
import { packageOf } from '../imports.js';
import type { SourceMap } from '../messages.js';
import { markAwaits } from './awaits.js';
import { createResolver } from './resolver.js';
import { type Import, unfitLibraries } from './unfit.js';

/** Of the files that the Actions import. More would not fit in an attempt's memory. */
const MAX_SOURCE_MIB = 48;
/** Of a map's positions, and of its texts. Team reads it at each failure, so past this a stack says less. */
const MAX_MAP_LENGTH = 2 * 2 ** 20;

/** The last such comment counts, so no file's own leads esbuild to the disk. This one leaves a library out of the map. */
const UNMAPPED = `\n//# sourceMappingURL=data:application/json;base64,${btoa('{"version":3,"sources":[""],"mappings":"A"}')}`;
const MAPPED = '\n//# sourceMappingURL=none:';

export interface Bundle {
  /** Evaluates to the guest's `Bundle`. */
  code: string;
  map: SourceMap;
  diagnostics: Diagnostic[];
}

/** Links every Action with what it imports. Each is evaluated only when it is asked for. esbuild reads no disk. */
export async function bundle(files: ProjectFiles, actions: ReadonlyMap<string, string>): Promise<Bundle> {
  const sources = new Map<string, string>();
  const imports: Import[] = [];
  const entries = [...actions].map(
    ([id, file]) => `${JSON.stringify(id)}: () => import(${JSON.stringify(`./${file}`)})`,
  );
  try {
    const { outputFiles, metafile } = await build({
      stdin: { contents: `__tokenward.actions = {${entries.join(',\n')}};` },
      plugins: [fromMemory(files, sources, imports)],
      banner: { js: '(function (__tokenward) { "use strict"; var { require } = __tokenward;' },
      footer: { js: '})' },
      define: { 'import.meta': '{"url":"file:///action.js"}' },
      // As a script has no imports and no exports, this format only allows a module's top-level await.
      ...{ format: 'esm', target: 'es2023', platform: 'neutral', tsconfigRaw: {}, keepNames: true },
      ...{ sourcemap: 'external', sourcesContent: false, legalComments: 'none', outfile: 'bundle.js' },
      ...{ bundle: true, metafile: true, write: false, logLevel: 'silent' },
    });
    const [map, code] = outputFiles.map(({ text }) => text) as [string, string];
    const { sources: mapped, mappings } = JSON.parse(map) as { sources: string[]; mappings: string };
    const kept = Object.entries(metafile.outputs['bundle.js']?.inputs ?? {})
      .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
      .map(([name]) => fileOf(name));
    return {
      code,
      map: toSourceMap(mappings, mapped.map(fileOf), sources),
      diagnostics: unfitLibraries(imports, new Set(kept), sources),
    };
  } catch (error) {
    // With no list, esbuild itself has ended, and would fail for every later project too.
    if (!(error as BuildFailure).errors) throw error;
    // A library that needs a child process often has no build that links without Node.
    const unfit = unfitLibraries(imports, new Set(sources.keys()), sources);
    const faults = faultsOf(error as BuildFailure, [...actions.values()][0] ?? '');
    const diagnostics =
      unfit.length > 0 ? [...unfit, ...faults.filter(({ code }) => code !== 'library_refused')] : faults;
    const text = diagnostics.map(({ file, line, message }) => `${file}: line ${line}: ${message}`).join('\n');
    return {
      code: `throw new SyntaxError(${JSON.stringify(text)})`,
      map: { mappings: '', sources: [] },
      diagnostics,
    };
  }
}

function toSourceMap(mappings: string, files: string[], texts: ReadonlyMap<string, string>): SourceMap {
  let room = MAX_MAP_LENGTH;
  return {
    mappings: mappings.length > MAX_MAP_LENGTH ? '' : mappings,
    sources: files.map((file) => {
      const text = isLibraryFile(file) ? undefined : texts.get(file);
      if (text === undefined) return [file];
      if (text.length > room) return [file, ''];
      room -= text.length;
      return [file, text];
    }),
  };
}

/** esbuild goes by the ending alone to tell that a file is a module to Node. */
const AS_MODULE = '.as.mjs';
const fileOf = (name: string): string => name.replace(/^package:/, '').replace(`.js${AS_MODULE}`, '.js');

function loaderOf(file: string): Loader {
  if (file.endsWith('.json')) return 'json';
  return /\.[cm]?ts$/.test(file) ? 'ts' : 'js';
}

/** Notes the text of each file that is read, and each import. */
function fromMemory(files: ProjectFiles, sources: Map<string, string>, imports: Import[]): Plugin {
  const resolve = createResolver(files);
  let room = MAX_SOURCE_MIB * 2 ** 20;
  return {
    name: 'memory',
    setup(bundler) {
      bundler.onResolve({ filter: /^/ }, ({ path: specifier, importer, namespace, kind }) => {
        const from = namespace === 'package' ? fileOf(importer) : '';
        const isOurs = specifier === '@tokenward/sdk' || specifier.startsWith('node:');
        const found = isOurs
          ? undefined
          : resolve(specifier, from, kind === 'require-call' ? 'require' : 'import');
        if (found === false) return { path: 'nothing', namespace: 'empty' };
        // Node prefers its own module to a package of the same name, which is most often an old copy of it.
        const builtin = isBuiltin(specifier) && !(found && /^(punycode|assert|zlib)$/.test(specifier));
        const to = builtin ? specifier.replace(/^(node:)?/, 'node:') : (found?.file ?? specifier);
        imports.push({ from, to, specifier, isDynamic: kind === 'dynamic-import' });
        if (builtin || !found) return { path: to, namespace: 'outside' };
        const path = found.isModule && to.endsWith('.js') ? to + AS_MODULE : to;
        return { path, namespace: 'package', sideEffects: found.sideEffects };
      });
      bundler.onLoad({ filter: /^/, namespace: 'empty' }, () => ({ contents: 'module.exports = {}' }));
      bundler.onLoad({ filter: /^/, namespace: 'outside' }, ({ path }) => ({
        contents: `module.exports = __tokenward.require(${JSON.stringify(path)})`,
      }));
      bundler.onLoad({ filter: /^/, namespace: 'package' }, ({ path }) => {
        const file = fileOf(path);
        const source = new TextDecoder().decode(files.get(file));
        if ((room -= source.length) < 0)
          throw new Error(`the Actions import more than ${MAX_SOURCE_MIB} MiB of code`);
        sources.set(file, source);
        const loader = loaderOf(file);
        if (loader === 'json') return { loader, contents: source };
        return { loader, contents: isLibraryFile(file) ? source + UNMAPPED : marked(file, source) + MAPPED };
      });
    },
  };
}

function marked(file: string, source: string): string {
  try {
    return markAwaits(file, source);
  } catch {
    throw new Error(`${file} is nested too deeply`);
  }
}

function faultsOf({ errors }: BuildFailure, firstAction: string): Diagnostic[] {
  return errors.slice(0, 10).map(({ location, text }) => {
    const file = fileOf(location?.file ?? '');
    const [code, said] = ['syntax_error', text.slice(0, 300)];
    if (isLibraryFile(file))
      return {
        file: 'package.json',
        line: 1,
        code: 'library_refused',
        message: `\`${packageOf(file)}\` cannot be compiled (${file}: ${said}); use another package`,
      };
    return location?.namespace === 'package' || location?.file.startsWith('package:')
      ? { file, line: location.line, code, message: said }
      : { file: firstAction, line: 1, code, message: said };
  });
}
