import { styleText } from 'node:util';
import { visible } from '@tokenward/schemas/text';

/** Ends the command with a status: 0 for an early end, 1 for a refusal, 2 for wrong usage, 3 for what is still under way. */
export class Exit extends Error {
  constructor(
    readonly status: 0 | 1 | 2 | 3,
    message = '',
  ) {
    super(message);
  }
}

const styled = (style: Parameters<typeof styleText>[0]) => (text: string) =>
  process.stderr.isTTY && process.stderr.hasColors() ? styleText(style, text) : text;

export const style = {
  bold: styled('bold'),
  dim: styled('dim'),
  red: styled('red'),
  green: styled('green'),
  yellow: styled('yellow'),
};

/** Text from a creator, an agent or a provider, with no control character left to drive the terminal. */
export function inert(text: string): string {
  return text
    .split(/\r?\n/)
    .map((line) => visible(line.replaceAll('\t', '    '), Infinity))
    .join('\n');
}

/** For people, on stderr. */
export function tell(...lines: string[]): void {
  process.stderr.write(`${lines.join('\n')}\n`);
}

/** One line of other people's text, which cannot pass for a second. */
export const oneLine = (text: string): string => visible(text, Infinity);

export const warn = (text: string): void => tell(`${style.yellow('warning')}: ${oneLine(text)}`);

/** Invisible characters are escaped, which changes nothing for a JSON parser. */
export function toJson(value: unknown, indent?: number): string {
  const escape = (text: string): string =>
    text.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return JSON.stringify(value, null, indent).replace(/[\x7f-\x9f\p{Cf}\p{Zl}\p{Zp}]/gu, escape);
}

/** `taken` once stdout has its JSON value, or holds a stream, so that no error is added to it. */
export const stdout = { taken: false };

/** Data, on stdout. */
export function printJson(value: unknown): void {
  stdout.taken = true;
  console.log(toJson(value, 2));
}

export function tableOf(rows: string[][]): string[] {
  const safe = rows.map((row) => row.map(oneLine));
  const widths: number[] = [];
  for (const row of safe)
    row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  return safe.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

export function printTable(rows: string[][]): void {
  if (rows.length > 0) console.log(tableOf(rows).join('\n'));
}

/** Shows what is going on while a step takes its time. */
export async function inProgress<T>(doing: string, step: Promise<T>): Promise<T> {
  if (!process.stderr.isTTY) return step;
  const started = Date.now();
  const timer = setInterval(
    () => process.stderr.write(`\r${doing}… ${((Date.now() - started) / 1000).toFixed(0)} s`),
    250,
  );
  try {
    return await step;
  } finally {
    clearInterval(timer);
    process.stderr.write('\r\x1b[K');
  }
}

export function parseInput(json: string, flag = '--input'): unknown {
  try {
    return JSON.parse(json);
  } catch (error) {
    throw new Exit(
      2,
      `${flag} is not JSON: ${(error as Error).message}. Quote it like this: ${flag} '{"name": "value"}'`,
    );
  }
}
