import {
  type Checked,
  type Diagnostic,
  type Format,
  isLibraryFile,
  type ProjectFiles,
} from '@tokenward/contracts';
import { inspectLayout } from '@tokenward/schemas';
import { isUtf8 } from 'node:buffer';
import { execFile, type ExecFileException } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { serialize } from 'node:v8';
import { FORMAT_2_TIME_MS, type FrontEnd } from '../report.js';
import type { Job } from './describe.js';
import { WORDING } from './wording.js';

const CHILD = fileURLToPath(new URL('../../dist/typescript/child.js', import.meta.url));
export const SNAPSHOT = fileURLToPath(
  new URL(`../../dist/typescript/child-${process.version}.snapshot`, import.meta.url),
);
/** Node's own code for a snapshot that is missing, or was saved on another kind of machine or with other flags. */
const EXIT_SNAPSHOT_UNUSABLE = 14;

const CAPS = { timeMs: 20_000, heapMiB: 768, reportBytes: 64 * 1024 * 1024 };
const NOTHING = new Uint8Array();

export const TYPESCRIPT: FrontEnd = {
  wording: WORDING,
  isTrusted: true,
  describe: (files, _sandbox, firstAction, format) =>
    describeTypeScript(
      files,
      firstAction,
      format,
      format === 1 ? CAPS : { ...CAPS, timeMs: FORMAT_2_TIME_MS },
    ),
};

/** The compiler runs no Assistant code, but types alone can keep it busy without end: hence a process and caps. */
export async function describeTypeScript(
  files: ProjectFiles,
  firstAction: string,
  format: Format,
  caps: typeof CAPS,
): Promise<Checked<unknown>> {
  const garbled = [...files].filter(
    ([file, bytes]) => file.endsWith('.ts') && !isLibraryFile(file) && !isUtf8(bytes),
  );
  if (garbled.length > 0) {
    const message = 'this file is not UTF-8; save it as UTF-8';
    return {
      ok: false,
      diagnostics: garbled.map(([file]) => ({ file, line: 1, code: 'syntax_error', message })),
    };
  }

  const job = serialize(jobOf(files, format));
  let ending = await runChild(['--snapshot-blob', SNAPSHOT], job, caps);
  if (ending.error?.code === EXIT_SNAPSHOT_UNUSABLE) ending = await runChild([CHILD], job, caps);
  const { error, report, errors } = ending;
  if (!error) return { ok: true, value: JSON.parse(report) };
  const fault = faultOf(error.killed === true, `${error.code} ${errors}`);
  return { ok: false, diagnostics: [{ file: firstAction, line: 1, ...fault }] };
}

function runChild(start: string[], job: Buffer, caps: typeof CAPS) {
  return new Promise<{ error: ExecFileException | null; report: string; errors: string }>((resolve) => {
    const child = execFile(
      process.execPath,
      [...heapFlags(caps), ...start, String(caps.timeMs)],
      { env: {}, timeout: caps.timeMs, killSignal: 'SIGKILL', maxBuffer: caps.reportBytes },
      (error, report, errors) => resolve({ error, report, errors }),
    );
    // A child that ends before it has read everything is reported by its exit.
    child.stdin?.on('error', () => undefined);
    child.stdin?.end(job);
  });
}

/** Nearly all that the compiler allocates stays alive, so a small young generation is only copied over and over. */
export function heapFlags({ heapMiB } = CAPS): string[] {
  return [`--max-old-space-size=${heapMiB}`, '--min-semi-space-size=32', '--max-semi-space-size=32'];
}

export function jobOf(files: ProjectFiles, format: Format): Job {
  const needed = (file: string, bytes: Uint8Array) => (/\.([cm]?ts|tsx|json)$/.test(file) ? bytes : NOTHING);
  return {
    format,
    files: new Map([...files].map(([file, bytes]) => [file, needed(file, bytes)])),
    actions: inspectLayout(files, []).actions.map(({ file }) => file),
  };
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
