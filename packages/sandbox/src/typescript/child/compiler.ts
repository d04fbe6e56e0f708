// A child process that turns a project and its libraries into QuickJS bytecode, from memory. It runs none of it.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CompileFlags, EvalFlags, QuickJS } from 'quickjs-wasi';
import { bundle } from '../bundling/bundle.js';
import { BUNDLE, type CompileJob, type CompileReport, type Greeting, SOURCE_MAP } from '../messages.js';
import { engine } from './quickjs.js';

async function toBytecode(code: string): Promise<Uint8Array> {
  // A new engine each time: an overflow of Node's stack leaves one in the middle of a call.
  const vm = await QuickJS.create(engine());
  return vm.compile(code, BUNDLE, EvalFlags.TYPE_GLOBAL, CompileFlags.STRIP_SOURCE);
}

async function compile({ files, actions, folder }: CompileJob): Promise<CompileReport> {
  const { code, map, diagnostics } = await bundle(files, actions);
  const bytecode = await toBytecode(code).catch(({ message }: Error) => {
    const [file = ''] = actions.values();
    diagnostics.push({ file, line: 1, code: 'syntax_error', message: message.slice(0, 300) });
    return toBytecode(`throw new SyntaxError(${JSON.stringify(message.slice(0, 300))})`);
  });
  writeFileSync(join(folder, BUNDLE), bytecode);
  const json = Buffer.from(JSON.stringify(map));
  writeFileSync(join(folder, SOURCE_MAP), json);
  return { bytes: bytecode.length, diskBytes: bytecode.length + json.length, diagnostics };
}

// An error ends this process, and the next project gets a new one.
process.on('message', (job: CompileJob) => void compile(job).then((report) => process.send?.(report)));
process.on('disconnect', () => process.exit());
process.send?.({ version: '' } satisfies Greeting);
