// All that the SDK needs beyond the language. The sandbox puts its own module in this one's place.
import { createHash } from 'node:crypto';

/** In hex, of the text's UTF-8. */
export function sha256(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

export function sha256OfBase64(base64: string): string {
  return createHash('sha256').update(base64, 'base64').digest('hex');
}

export function toBase64(bytes: Uint8Array): string {
  return Buffer.from(bytes).toString('base64');
}

export function fromBase64(base64: string): Uint8Array {
  return new Uint8Array(Buffer.from(base64, 'base64'));
}

export function toUtf8(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}

/** Drops a BOM, and throws a TypeError on bytes that are not UTF-8. */
export function fromUtf8(bytes: Uint8Array): string {
  return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
}
