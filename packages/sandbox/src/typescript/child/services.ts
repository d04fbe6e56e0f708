import { createHash } from 'node:crypto';

const URL_PARTS = [
  'href',
  'protocol',
  'username',
  'password',
  'host',
  'hostname',
  'port',
  'pathname',
  'search',
  'hash',
] as const;
export type UrlPart = (typeof URL_PARTS)[number];

export interface UrlQuestion {
  url: string;
  base?: string;
  change?: [UrlPart, string];
}

const utf8 = new TextDecoder('utf-8', { fatal: true });

/**
 * What Node does for a guest, from text to text. Nothing is kept. QuickJS's URL extension has no
 * `searchParams` and drops an object given to `URLSearchParams`; Node's parser also matches what creators test with.
 */
export const SERVICES = {
  sha256: (text: string) => createHash('sha256').update(text).digest('hex'),
  sha256OfBase64: (base64: string) => createHash('sha256').update(base64, 'base64').digest('hex'),
  toUtf8: (text: string) => Buffer.from(text).toString('base64'),
  fromUtf8: (base64: string) => utf8.decode(Buffer.from(base64, 'base64')),
  readQuery: (query: string) => JSON.stringify([...new URLSearchParams(query)]),
  writeQuery: (json: string) => new URLSearchParams(JSON.parse(json) as [string, string][]).toString(),
  url(json: string) {
    const question = JSON.parse(json) as UrlQuestion;
    const url = new URL(question.url, question.base);
    for (const part of URL_PARTS) if (question.change?.[0] === part) url[part] = question.change[1];
    return JSON.stringify(
      Object.fromEntries([...URL_PARTS, 'origin' as const].map((part) => [part, url[part]])),
    );
  },
};
