import type { Failure } from './contracts/channel.js';

const MAX_TYPE_LENGTH = 128;
const MAX_MESSAGE_LENGTH = 16_384;

export function toFailure(error: unknown, secrets: ReadonlySet<string>): Failure {
  const [type, written] = describe(error);
  const message = redact(written, secrets);
  return {
    error_type: redact(type, secrets).slice(0, MAX_TYPE_LENGTH).toWellFormed(),
    message: message.slice(0, MAX_MESSAGE_LENGTH).toWellFormed(),
    provider: null,
    http_status: null,
    response_excerpt: null,
    redacted: message !== written,
    truncated: message.length > MAX_MESSAGE_LENGTH,
  };
}

/** Anything can be thrown, and reading it can throw in turn. */
function describe(error: unknown): [type: string, message: string] {
  try {
    if (typeof error !== 'object' || error === null) return ['Error', String(error)];
    if (!('message' in error)) return ['Error', JSON.stringify(error) ?? ''];
    const { name = 'Error', message, stack } = error as Error;
    // A subclass that sets no name inherits "Error".
    return [
      String(name === 'Error' && stack !== undefined ? error.constructor.name || name : name),
      String(message),
    ];
  } catch {
    return ['Error', ''];
  }
}

export function redact(text: string, secrets: ReadonlySet<string>): string {
  const forms = [...secrets].flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]);
  // Longest first, in case one holds another.
  const longestFirst = [...new Set(forms)].sort((a, b) => b.length - a.length);
  return longestFirst.reduce((rest, form) => rest.replaceAll(form, '[redacted]'), text);
}
