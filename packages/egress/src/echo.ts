import type { Secret } from '@tokenward/contracts';
import type { Reply } from './messages.js';
import { unescapeJson, unescapePercent } from './unescape.js';

/** Enough for a percent-encoded URL in JSON that is itself a JSON string. */
const MAX_ESCAPE_LAYERS = 3;
/** V8's search is linear only for patterns of up to 250 characters. The end is kept, since JWTs begin alike. */
const MAX_NEEDLE_LENGTH = 240;

/**
 * What each byte is compared as; 0 drops it. Dropping white space undoes line wrapping. Dropping `+` and `-` with it,
 * and reading `_` as `/`, makes a form's space equal a real one and the two base64 alphabets equal each other.
 */
const FOLDED = Uint8Array.from({ length: 256 }, (_, byte) => {
  const character = String.fromCharCode(byte);
  if (character <= ' ' || character === '+' || character === '-') return 0;
  return byte < 0x80 ? character.toLowerCase().replace('_', '/').charCodeAt(0) : byte;
});

/** Whether a reply's header names, header values or body hold one of the secrets. */
export function replyEchoes(reply: Reply, secrets: readonly Secret[]): boolean {
  const needles = needlesOf(secrets);
  // Each character of a header stands for one byte that came over the wire.
  return (
    holdsAny(Buffer.from(reply.headers.flat().join('\n'), 'latin1'), needles) || holdsAny(reply.body, needles)
  );
}

/** Whether the data holds a secret: plain, in hex or in base64, in any letter case, under JSON and percent escapes. */
export function containsSecret(data: Uint8Array | string, secrets: readonly Secret[]): boolean {
  return holdsAny(Buffer.from(data), needlesOf(secrets));
}

function holdsAny(data: Buffer, needles: string[]): boolean {
  if (needles.length === 0) return false;
  // Every layer is searched, not just the last, because a secret can itself hold what looks like an escape.
  const readings = [{ bytes: data, layers: 0 }];
  for (const { bytes, layers } of readings) {
    const text = fold(bytes);
    if (needles.some((needle) => text.includes(needle))) return true;
    if (layers === MAX_ESCAPE_LAYERS) continue;
    for (const next of [unescapeJson(bytes), unescapePercent(bytes)]) {
      const seen = readings.some(
        (reading) => reading.bytes.length === next.length && reading.bytes.equals(next),
      );
      if (!seen) readings.push({ bytes: next, layers: layers + 1 });
    }
  }
  return false;
}

function needlesOf(secrets: readonly Secret[]): string[] {
  const spellings = secrets.flatMap((secret) => spellingsOf(secret.reveal().trim()));
  return [...new Set(spellings.map((spelling) => fold(spelling).slice(-MAX_NEEDLE_LENGTH)))];
}

function spellingsOf(value: string): Buffer[] {
  if (value === '') return [];
  // Folding covers the case of ASCII letters only.
  const plain = [value, value.toLowerCase(), value.toUpperCase()].map((text) => Buffer.from(text));
  // A header carries the secret in Latin-1, if it can carry it at all.
  const inHeader = Buffer.from(value, 'latin1');
  if (inHeader.toString('latin1') === value) plain.push(inHeader);

  // A paging cursor is often the base64 of a URL or of JSON, with the secret escaped inside it.
  const inner = new Set([
    value,
    new URLSearchParams({ '': value }).toString().slice(1),
    encodeURIComponent(value.toWellFormed()),
    JSON.stringify(value).slice(1, -1),
  ]);
  const encoded = [...inner]
    .map((text) => Buffer.from(text))
    .flatMap((bytes) => [bytes.toString('hex'), ...base64Cores(bytes)]);
  return [...plain, ...encoded.map((text) => Buffer.from(text))];
}

/** For each of the three alignments, the base64 characters that do not depend on the bytes before or after. */
function base64Cores(bytes: Buffer): string[] {
  return [0, 1, 2]
    .map((offset) =>
      Buffer.concat([Buffer.alloc(offset), bytes])
        .toString('base64')
        .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
    )
    .filter((core) => /[a-z0-9]/i.test(core));
}

function fold(data: Buffer): string {
  const out = Buffer.allocUnsafe(data.length);
  let length = 0;
  for (let at = 0; at < data.length; at++) {
    const byte = FOLDED[data[at] ?? 0];
    if (byte) out[length++] = byte;
  }
  return out.toString('latin1', 0, length);
}
