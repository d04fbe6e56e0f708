import type { Json } from '@tokenward/contracts';

const DECIMAL = /^[+-]?(?=\.?\d)(\d*)\.?(\d*)(?:e[+-]?\d+)?$/i;
/** In valid JSON: a string, with its colon if it is a key, or a number. */
const TOKEN = /"(?:[^"\\]|\\.)*"(\s*:)?|(-?\d[\d.e+-]*)/gi;

const significant = (text: string) =>
  DECIMAL.exec(text)
    ?.slice(1)
    .join('')
    .replace(/^0+/, '')
    .replace(/(?<!0)0+$/, '');

/** The number that was typed, unless it is none, or would be rounded on its way. */
export function exactNumber(text: string): number | undefined {
  const [digits, number] = [significant(text.trim()), Number(text)];
  return digits !== undefined && digits === significant(String(number)) ? number : undefined;
}

/** The value that was typed, unless it is no JSON, or parsing would round a number or drop a repeated key. */
export function exactJson(text: string): Json | undefined {
  // It starts at -1, as the reviver is also called once for the whole value.
  let keys = -1;
  try {
    const value: Json = JSON.parse(text, function (this: unknown, _key, member: unknown) {
      if (!Array.isArray(this)) keys++;
      return member;
    });
    const tokens = [...text.matchAll(TOKEN)];
    const rounds = tokens.some(([, , number]) => number && exactNumber(number) === undefined);
    return rounds || tokens.filter(([, colon]) => colon).length !== keys ? undefined : value;
  } catch {
    return undefined;
  }
}
