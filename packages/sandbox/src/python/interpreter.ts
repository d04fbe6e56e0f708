import type { PythonTarget } from '@tokenward/contracts';
import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { RuntimeUnavailableError } from '../errors.js';

export interface Interpreter {
  executable: string;
  version: string;
  /** The newest tag of the wheels that it can load. */
  platform: string;
  /** The shared libraries that the standard library and wheels may load. */
  libraries: string[];
  pageBytes: number;
}

const OLDEST_MINOR = 11;
const PROBE_TIMEOUT_MS = 30_000;
const MEND = `Install Python 3.${OLDEST_MINOR} or later, or set TOKENWARD_PYTHON to one.`;

export function script(name: string): string {
  return fileURLToPath(new URL(`../../python/${name}`, import.meta.url));
}

/** Asks the command what it really is. A shim needs our environment for that; the interpreter behind it does not. */
export async function findInterpreter(command: string): Promise<Interpreter> {
  let interpreter: Interpreter;
  try {
    const { stdout } = await promisify(execFile)(command, ['-I', '-S', '-B', script('probe.py')], {
      timeout: PROBE_TIMEOUT_MS,
    });
    interpreter = JSON.parse(stdout) as Interpreter;
  } catch (error) {
    const { code, stderr } = error as { code?: unknown; stderr?: string };
    const cause =
      code === 'ENOENT' ? 'it was not found' : lastLine(stderr ?? '') || 'it did not answer as Python';
    throw new RuntimeUnavailableError(`Cannot run ${command}: ${cause}. ${MEND}`);
  }
  if (Number(interpreter.version.split('.')[1]) < OLDEST_MINOR) {
    throw new RuntimeUnavailableError(`${command} is Python ${interpreter.version}. ${MEND}`);
  }
  return interpreter;
}

export function targetOf({ version, platform }: Interpreter): PythonTarget {
  return { version: version.split('.', 2).join('.'), platform };
}

export function lastLine(text: string): string {
  return text.trim().split('\n').at(-1) ?? '';
}
