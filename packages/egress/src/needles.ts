import type { Secret } from '@tokenward/contracts';
import { type Alphabet, alphabetOf } from './runs.js';

/** V8's search is linear only for patterns of up to 250 characters. The end is kept, since JWTs begin alike. */
const MAX_NEEDLE_LENGTH = 240;
const PADDING = Buffer.alloc(2);

/**
 * What each byte is compared as; 0 drops it. Dropping white space undoes line wrapping. Dropping `+` and `-` with it,
 * and reading `_` as `/`, makes a form's space equal a real one and the two base64 alphabets equal each other.
 */
const FOLDED = Uint8Array.from({ length: 256 }, (_, byte) => {
  const character = String.fromCharCode(byte);
  if (character <= ' ' || character === '+' || character === '-') return 0;
  return byte < 0x80 ? character.toLowerCase().replace('_', '/').charCodeAt(0) : byte;
});

/** What base64, hex and the three kinds of escape are written with, and what folding drops. */
const ENCODING_BYTES = alphabetOf(/[\w+/%\\&#;\0- -]/);

/** What to look for in folded text. */
export interface Needles {
  texts: string[];
  /** The length of the shortest text. */
  shortest: number;
  /** Every byte that a secret can be written with, however it is encoded. */
  alphabet: Alphabet;
}

/** An attempt searches each reply and each body for the same secrets. Their needles last as long as the first does. */
const latest = new WeakMap<Secret, { secrets: Secret[]; needles: Needles }>();

export function needlesOf(secrets: readonly Secret[]): Needles {
  const [first] = secrets;
  const known = first && latest.get(first);
  if (known?.secrets.length === secrets.length && known.secrets.every((one, at) => one === secrets[at]))
    return known.needles;
  const needles = makeNeedles(secrets);
  if (first) latest.set(first, { secrets: [...secrets], needles });
  return needles;
}

function makeNeedles(secrets: readonly Secret[]): Needles {
  const values = secrets.map((secret) => secret.reveal().trim()).filter((value) => value !== '');
  const plain = values.flatMap(plainSpellings);
  const spellings = [...plain.map(fold), ...values.flatMap(encodedSpellings).map(foldEncoded)];
  const texts = [...new Set(spellings.map((spelling) => spelling.slice(-MAX_NEEDLE_LENGTH)))];
  const alphabet = ENCODING_BYTES.slice();
  for (const spelling of plain) for (const byte of spelling) alphabet[byte] = 1;
  return { texts, shortest: Math.min(...texts.map(({ length }) => length)), alphabet };
}

function plainSpellings(value: string): Buffer[] {
  // Folding covers the case of ASCII letters, and they are the same bytes in Latin-1.
  if (Buffer.byteLength(value) === value.length) return [Buffer.from(value)];
  const plain = [value, value.toLowerCase(), value.toUpperCase()].map((text) => Buffer.from(text));
  // A header carries the secret in Latin-1, if it can carry it at all.
  const inHeader = Buffer.from(value, 'latin1');
  if (inHeader.toString('latin1') === value) plain.push(inHeader);
  return plain;
}

function encodedSpellings(value: string): string[] {
  // A paging cursor is often the base64 of a URL or of JSON, with the secret escaped inside it.
  const inner = new Set([
    value,
    new URLSearchParams({ '': value }).toString().slice(1),
    encodeURIComponent(value.toWellFormed()),
    JSON.stringify(value).slice(1, -1),
  ]);
  return [...inner]
    .map((text) => Buffer.from(text))
    .flatMap((bytes) => [bytes.toString('hex'), ...base64Cores(bytes)]);
}

/** For each of the three alignments, the base64 characters that do not depend on the bytes before or after. */
function base64Cores(bytes: Buffer): string[] {
  const padded = Buffer.concat([PADDING, bytes]);
  return [0, 1, 2]
    .map((offset) =>
      padded
        .toString('base64', PADDING.length - offset)
        .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
    )
    .filter((core) => /[a-z0-9]/i.test(core));
}

/** The data as it is compared, so that spellings which differ only in case or white space become one. */
export function fold(data: Buffer): string {
  const out = Buffer.allocUnsafe(data.length);
  let length = 0;
  for (let at = 0; at < data.length; at++) {
    const byte = FOLDED[data[at] ?? 0];
    if (byte) out[length++] = byte;
  }
  return out.toString('latin1', 0, length);
}

/** `fold` for hex and base64 that we wrote ourselves, without the cost of a buffer. */
function foldEncoded(text: string): string {
  return text.toLowerCase().replaceAll('+', '');
}
