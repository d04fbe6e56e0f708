// Controls, bidi and zero-width characters, line breaks and lone surrogates. Emoji keep their presentation selectors.
const UNSEEN = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]|(?![\uFE0E\uFE0F])\p{Default_Ignorable_Code_Point}/gu;
const QUOTED_LENGTH = 80;

export function lengthOf(text: string): number {
  return [...text].length;
}

/** One trimmed NFC line with no control, bidi or zero-width characters. */
export function isPublicText(text: string): boolean {
  return publicTextProblem(text) === undefined;
}

export function publicTextProblem(text: string): string | undefined {
  if (text === '') return 'must not be empty';
  const unseen = text.match(UNSEEN)?.[0];
  if (unseen) return `must be one line of visible characters; remove ${codePointOf(unseen)}`;
  if (text !== text.trim()) return 'must not begin or end with white space';
  return text === text.normalize() ? undefined : 'must be NFC-normalized; retype its accented letters';
}

/** Someone else's text, made short and safe for a terminal. */
export function visible(text: string, length = QUOTED_LENGTH): string {
  return (text.length > length ? `${text.slice(0, length)}…` : text).replace(
    UNSEEN,
    (unseen) => `<${codePointOf(unseen)}>`,
  );
}

export function quote(text: string): string {
  return `\`${visible(text)}\``;
}

function codePointOf(character: string): string {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
}

/** Throws on bytes that are not UTF-8. A byte order mark and CRLF change nothing. */
export function decode(bytes: Uint8Array): string {
  return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replaceAll('\r\n', '\n');
}
