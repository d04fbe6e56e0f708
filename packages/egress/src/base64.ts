import { alphabetOf, longRuns } from './runs.js';

/** Both alphabets, and the white space that wraps and indents lines. */
const BASE64 = alphabetOf(/[\w+/\t\r\n -]/);

/**
 * Decodes whatever in the data could be the base64 of at least `shortest` bytes. Where the encoding starts is not
 * known, so it is decoded at each of the four places in a group of characters. Three of them give noise.
 */
export function decodeBase64Runs(data: Buffer, shortest: number): Buffer[] {
  const runs = longRuns(data, BASE64, Math.ceil((shortest * 4) / 3));
  if (runs.length === 0) return [];
  const text = runs.toString('latin1');
  return ['', 'A', 'AA', 'AAA'].map((shift) => Buffer.from(shift + text, 'base64'));
}
