// A child process that turns a project's TypeScript into QuickJS bytecode, from memory. It runs none of it.
import { CompileFlags, EvalFlags, MAX_STACK_SIZE, QuickJS } from 'quickjs-wasi';
import type TypeScript from 'typescript';
import { importedFile } from '../imports.js';
import type { CompiledModule, CompileJob, CompileReport, Feature, Greeting } from '../messages.js';
import { binary, require } from './quickjs.js';

// Importing it would first have Node scan its 9 MB for export names.
const ts = require('typescript') as typeof TypeScript;

const OPTIONS: TypeScript.CompilerOptions = {
  target: ts.ScriptTarget.ES2023,
  module: ts.ModuleKind.CommonJS,
  moduleDetection: ts.ModuleDetectionKind.Force,
  removeComments: true,
  sourceMap: true,
};

const FEATURES: [Feature, RegExp][] = [
  ['url', /\bURL(SearchParams)?\b/],
  ['encoding', /\bText(En|De)coder\b/],
  ['crypto', /\bcrypto\b/],
  ['structured-clone', /\bstructuredClone\b/],
];

const createEngine = () => QuickJS.create({ wasm: binary('quickjs.wasm'), maxStackSize: MAX_STACK_SIZE });

async function compile({ sources, entries }: CompileJob): Promise<CompileReport> {
  const modules = new Map<string, CompiledModule>();
  let engine = await createEngine();
  const paths = new Set(entries);
  for (const path of paths) {
    let module;
    try {
      module = compileModule(engine, path, sources);
    } catch (error) {
      // An overflow of Node's stack leaves the engine in the middle of a call.
      engine = await createEngine();
      module = brokenModule(engine, path, (error as Error).message);
    }
    modules.set(path, module);
    for (const next of module.imports) paths.add(next);
  }
  return { modules };
}

function compileModule(engine: QuickJS, path: string, sources: CompileJob['sources']): CompiledModule {
  const source = new TextDecoder().decode(sources.get(path));
  const output = ts.transpileModule(source, {
    fileName: path,
    compilerOptions: OPTIONS,
    reportDiagnostics: true,
  });
  const [problem] = output.diagnostics ?? [];
  if (problem) {
    const line = problem.file?.getLineAndCharacterOfPosition(problem.start ?? 0).line ?? 0;
    throw new Error(`line ${line + 1}: ${ts.flattenDiagnosticMessageText(problem.messageText, ' ')}`);
  }
  const code = output.outputText;
  const links = ts.preProcessFile(code, true, true).importedFiles.flatMap(({ fileName }) => {
    const target = importedFile(fileName, path, sources);
    return target ? [[fileName, target] as const] : [];
  });
  return {
    bytecode: define(engine, path, links, code),
    imports: links.map(([, target]) => target),
    features: FEATURES.filter(([, names]) => names.test(code)).map(([feature]) => feature),
    source,
    // `define` puts one line before the code.
    mappings: `;${(JSON.parse(output.sourceMapText ?? '') as { mappings: string }).mappings}`,
  };
}

/** Fails only the Actions that import it, as a Python module would. */
function brokenModule(engine: QuickJS, path: string, problem: string): CompiledModule {
  const code = `throw new SyntaxError(${JSON.stringify(`${path}: ${problem}`)});`;
  return { bytecode: define(engine, path, [], code), imports: [], features: [], source: '', mappings: '' };
}

function define(
  engine: QuickJS,
  path: string,
  links: (readonly [string, string])[],
  code: string,
): Uint8Array {
  const script = `[${JSON.stringify(path)}, ${JSON.stringify(links)}, function (exports, require) {\n${code}\n}]`;
  return engine.compile(script, path, EvalFlags.TYPE_GLOBAL, CompileFlags.STRIP_SOURCE);
}

process.on('message', (job: CompileJob) => void compile(job).then((report) => process.send?.(report)));
process.send?.({ version: ts.version } satisfies Greeting);
