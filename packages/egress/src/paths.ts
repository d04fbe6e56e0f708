import { unescape } from 'node:querystring';

const DIGITS = /^\d+$/;
const DOT_SEGMENT = /^\.\.?(;|$)/;
/** In a decoded segment: a separator, a control character, or what a second decoding would turn into a separator. */
const AMBIGUOUS = /[/\\\p{Cc}]|%(2e|2f|5c|25)/iu;

/**
 * The decoded segments of a path as it was written, or nothing if servers could disagree on where it leads.
 * `URL.pathname` will not do: it has already resolved dot segments and backslashes.
 */
export function plainSegments(rawPath: string): string[] | undefined {
  if (rawPath === '' || rawPath === '/') return [];
  let segments: string[];
  try {
    segments = rawPath.slice(1).split('/').map(decodeURIComponent);
  } catch {
    return undefined;
  }
  const plain = segments.every((part) => part !== '' && !DOT_SEGMENT.test(part) && !AMBIGUOUS.test(part));
  return plain ? segments : undefined;
}

/** The decoded segments as a forgiving server reads them: with dot segments resolved and extra slashes ignored. */
function lenientSegments(url: URL): string[] {
  return url.pathname
    .split('/')
    .filter((part) => part !== '')
    .map((part) => unescape(part));
}

/**
 * Every way in which a server may read a path, in lowercase. Servers may ignore letter case, `;parameters`, a suffix such
 * as `.json`, extra slashes and a number's leading zeros, and may decode twice.
 */
export function readingsOf(url: URL): string[][] {
  const once = lenientSegments(url);
  const twice = lenientSegments(
    new URL(`${url.origin}/${once.join('/').replace(/[?#]/g, encodeURIComponent)}`),
  );
  const bare = (segments: string[]): string[] =>
    segments.map((segment) => segment.replace(/;.*/s, '').trim()).filter(Boolean);
  const readings = [once, twice, bare(once), bare(twice)]
    .flatMap((segments) => [
      segments,
      segments.map((segment, at) => (at === segments.length - 1 ? segment.replace(/\.\w*$/, '') : segment)),
    ])
    .flatMap((segments) => [segments, segments.map((segment) => segment.replace(/^\+?0*(?=\d+$)/, ''))])
    .map((segments) => segments.map((segment) => segment.toLowerCase()));
  return [...new Map(readings.map((segments) => [JSON.stringify(segments), segments])).values()];
}

/** In `pattern`, `*` stands for one segment, and `#` for one that is all digits. */
export function matchesPath(pattern: string, segments: string[] | undefined): boolean {
  const parts = plainSegments(pattern);
  if (!parts || parts.length !== segments?.length) return false;
  return segments.every((segment, index) =>
    parts[index] === '#' ? DIGITS.test(segment) : parts[index] === '*' || parts[index] === segment,
  );
}
