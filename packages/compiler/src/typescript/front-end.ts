import type { Checked, Diagnostic, ProjectFiles } from '@tokenward/contracts';
import { decode } from '@tokenward/schemas';
import { isUtf8 } from 'node:buffer';
import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import type { FrontEnd } from '../report.js';
import { wording } from './wording.js';

const CHILD = fileURLToPath(new URL('../../dist/typescript/child.js', import.meta.url));

const CAPS = { timeMs: 20_000, heapMiB: 512, reportBytes: 32 * 1024 * 1024 };

export const TYPESCRIPT: FrontEnd = {
  wording: { 1: wording, 2: wording },
  describe: (files, _sandbox, firstAction) => describeTypeScript(files, firstAction, CAPS),
};

/** The compiler runs no Assistant code, but types alone can keep it busy without end: hence a process and caps. */
export async function describeTypeScript(
  files: ProjectFiles,
  firstAction: string,
  caps: typeof CAPS,
): Promise<Checked<unknown>> {
  const sources = [...files].filter(([file]) => file.endsWith('.ts'));
  const garbled = sources.filter(([, bytes]) => !isUtf8(bytes));
  if (garbled.length > 0) {
    const message = 'this file is not UTF-8; save it as UTF-8';
    return {
      ok: false,
      diagnostics: garbled.map(([file]) => ({ file, line: 1, code: 'syntax_error', message })),
    };
  }

  return new Promise((resolve) => {
    const child = execFile(
      process.execPath,
      [`--max-old-space-size=${caps.heapMiB}`, CHILD, String(caps.timeMs)],
      { env: {}, timeout: caps.timeMs, killSignal: 'SIGKILL', maxBuffer: caps.reportBytes },
      (error, report, errors) => {
        if (!error) return resolve({ ok: true, value: JSON.parse(report) });
        const fault = faultOf(error.killed === true, `${error.code} ${errors}`);
        resolve({ ok: false, diagnostics: [{ file: firstAction, line: 1, ...fault }] });
      },
    );
    // A child that ends before it has read everything is reported by its exit.
    child.stdin?.on('error', () => undefined);
    child.stdin?.end(JSON.stringify(sources.map(([file, bytes]) => [file, decode(bytes)])));
  });
}

/** What the child printed names paths on this host, so it is classified and never shown. */
function faultOf(wasKilled: boolean, output: string): Pick<Diagnostic, 'code' | 'message'> {
  const mend = 'simplify its largest types and expressions';
  if (/out of memory|MAXBUFFER|Invalid (string|array) length/.test(output)) {
    return {
      code: 'compile_out_of_memory',
      message: `reading this Assistant takes too much memory; ${mend}`,
    };
  }
  if (wasKilled) {
    return { code: 'compile_timed_out', message: `reading this Assistant does not finish in time; ${mend}` };
  }
  return output.includes('Maximum call stack')
    ? { code: 'source_too_deep', message: `this Assistant's source nests too deeply to be read; ${mend}` }
    : { code: 'compile_crashed', message: 'the TypeScript compiler stopped while reading this Assistant' };
}
