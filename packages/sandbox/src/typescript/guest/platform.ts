// Takes the place of the SDK's own `platform.js`, which needs Node.
import { host } from './host.js';

/** QuickJS has these two, which are newer than our compiler settings. */
type Base64Bytes = Uint8Array & { toBase64(): string };
const Bytes = Uint8Array as typeof Uint8Array & { fromBase64(base64: string): Uint8Array };

export function sha256(text: string): string {
  return host('sha256', text);
}

export function sha256OfBase64(base64: string): string {
  return host('sha256OfBase64', base64);
}

export function toBase64(bytes: Uint8Array): string {
  return (bytes as Base64Bytes).toBase64();
}

export function fromBase64(base64: string): Uint8Array {
  return Bytes.fromBase64(base64);
}

export function toUtf8(text: string): Uint8Array {
  return fromBase64(host('toUtf8', text));
}

export function fromUtf8(bytes: Uint8Array): string {
  try {
    return host('fromUtf8', toBase64(bytes));
  } catch {
    throw new TypeError('the bytes are not UTF-8');
  }
}
