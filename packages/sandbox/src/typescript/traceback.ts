import { originalPositionFor, TraceMap } from '@jridgewell/trace-mapping';
import type { CompiledModule } from './messages.js';

const FRAME = /^ {4}at (?:.* \()?([^():]+):([1-9]\d{0,8}):([1-9]\d{0,8})\)?$/;
const MAX_FRAMES = 32;
const MAX_SOURCE_LENGTH = 200;

/** A failure's message, then each frame of QuickJS's stack that is in the project, at its `.ts` line. */
export function creatorTraceback(
  message: string,
  stack: string,
  modules: ReadonlyMap<string, CompiledModule>,
): string {
  const frames: string[] = [];
  for (const frame of stack.split('\n')) {
    const [, path = '', line, column] = FRAME.exec(frame) ?? [];
    const module = modules.get(path);
    if (!module || frames.length === MAX_FRAMES) continue;
    const map = new TraceMap({ version: 3, names: [], sources: [path], mappings: module.mappings });
    const at = originalPositionFor(map, { line: Number(line), column: Number(column) - 1 });
    if (at.line === null) continue;
    const source = module.source.split(/\r\n?|[\n\u2028\u2029]/)[at.line - 1] ?? '';
    frames.push(
      `    at ${path}:${at.line}:${at.column + 1}\n      ${source.trim().slice(0, MAX_SOURCE_LENGTH)}\n`,
    );
  }
  return `${message}\n${frames.join('')}`.toWellFormed();
}
