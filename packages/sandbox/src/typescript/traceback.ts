import { originalPositionFor, TraceMap } from '@jridgewell/trace-mapping';
import { BUNDLE, type SourceMap } from './messages.js';

/** One of QuickJS's, or the place of an `await`. */
const FRAME = /^ {4}at (?:.* \()?([^():]+):([1-9]\d{0,8})(?::([1-9]\d{0,8}))?\)?$/;
const MAX_FRAMES = 32;
const MAX_SOURCE_LENGTH = 200;

export interface Frame {
  file: string;
  line: number;
  source: string;
}

/** The frames of a guest's stack that are in the creator's own files, innermost first. */
export function creatorFrames(stack: string, { mappings, sources }: SourceMap): Frame[] {
  const map = new TraceMap({ version: 3, names: [], sources: sources.map((_, n) => String(n)), mappings });
  const frames = new Map<string, Frame>();
  const lines = new Map<string, string[]>();
  for (const frame of stack.split('\n')) {
    const [, path, row, column = 1] = FRAME.exec(frame) ?? [];
    if (!path || frames.size === MAX_FRAMES) continue;
    const { source, line } =
      path === BUNDLE
        ? originalPositionFor(map, { line: Number(row), column: Number(column) - 1 })
        : { source: sources.findIndex(([file]) => file === path), line: Number(row) };
    const [file, text] = sources[Number(source ?? -1)] ?? [];
    if (!file || text === undefined || !line) continue;
    if (!lines.has(file)) lines.set(file, text.split(/\r\n?|[\n\u2028\u2029]/));
    const written = lines.get(file)?.[line - 1] ?? '';
    if (!frames.has(`${file}:${line}`))
      frames.set(`${file}:${line}`, { file, line, source: written.trim().slice(0, MAX_SOURCE_LENGTH) });
  }
  return [...frames.values()];
}

export function traceback(message: string, frames: Frame[]): string {
  const lines = frames.map(({ file, line, source }) => `    at ${file}:${line}\n      ${source}\n`);
  return `${message}\n${lines.join('')}`.toWellFormed();
}
