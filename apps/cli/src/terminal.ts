import { styleText } from 'node:util';
import { visible } from '@tokenward/schemas/text';

/** An early end, a refusal that has been explained already, or wrong usage: the command ends with this status and no more words. */
export class Exit extends Error {
  constructor(
    readonly status: 0 | 1 | 2,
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

/** Data, on stdout. Invisible characters are escaped, which changes nothing for a JSON parser. */
export function printJson(value: unknown): void {
  const escape = (text: string): string =>
    text.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  console.log(JSON.stringify(value, null, 2).replace(/[\x7f-\x9f\p{Cf}]/gu, escape));
}

export function printTable(rows: string[][]): void {
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0))) ?? [];
  for (const row of rows)
    console.log(inert(row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')).trimEnd());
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

export function parseInput(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch (error) {
    throw new Exit(
      2,
      `--input is not JSON: ${(error as Error).message}. Quote it like this: --input '{"name": "value"}'`,
    );
  }
}
