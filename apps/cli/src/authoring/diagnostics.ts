import { textOf } from '@tokenward/archive';
import type { Diagnostic, ProjectFiles } from '@tokenward/contracts';
import { join } from 'node:path';
import { Exit, inert, printJson, style, tell } from '../terminal.js';

const LONGEST_LINE = 160;

export interface Source {
  dir: string;
  files?: ProjectFiles;
}

/** As a compiler prints them: the place, the code, the mend and the source line. */
export function printDiagnostics(
  diagnostics: Diagnostic[],
  severity: 'error' | 'warning',
  { dir, files }: Source,
): void {
  const lines = new Map<string, string[]>();
  const colour = severity === 'error' ? style.red : style.yellow;
  for (const { file, line, code, message } of diagnostics) {
    tell(
      `${style.bold(inert(`${join(dir, file)}:${line}`))}: ${colour(severity)} ${style.dim(code)}: ${inert(message)}`,
    );
    if (!lines.has(file)) lines.set(file, textOf(files?.get(file) ?? new Uint8Array()).split(/\r?\n/));
    const source = lines.get(file)?.[line - 1];
    if (source?.trim())
      tell(`${style.dim(`${String(line).padStart(5)} |`)} ${inert(source.slice(0, LONGEST_LINE))}`);
  }
}

export function refuse(diagnostics: Diagnostic[], source: Source, json = false): never {
  if (json) printJson({ diagnostics });
  else printDiagnostics(diagnostics, 'error', source);
  throw new Exit(
    1,
    json ? '' : `\n${diagnostics.length} ${diagnostics.length === 1 ? 'problem' : 'problems'}.`,
  );
}
