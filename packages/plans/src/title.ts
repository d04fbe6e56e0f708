// Fills in a route's title. A value that two parsers could read differently is no value, and the title is then not used.
import { isDeepStrictEqual } from 'node:util';
import type { WriteNotes } from '@tokenward/catalog';
import type { HeaderPairs, Json } from '@tokenward/contracts';
import { foldName, isPlainForm, isTable, own, plainType, visible } from '@tokenward/schemas';
import type { Body } from './body.js';
import { uploadIn } from './mail/entity.js';

const PLACEHOLDER = /\{([?+]?[\w.-]+)\}/g;
const LONGEST_VALUE = 80;
const MOST_FIELDS = 10_000;

/** The title in parts, so that it can be translated and its values told from its words. */
export interface Sentence {
  template: string;
  values: Record<string, string>;
}

export const titleOf = ({ template, values }: Sentence): string =>
  template.replace(PLACEHOLDER, (_, name: string) => values[name] ?? '');

export interface Titled extends Body {
  method: string;
  url: URL;
  headers: HeaderPairs;
  before: Json | undefined;
  wildcards: string[] | undefined;
}

export function routeSentence({ title, cases = [] }: WriteNotes, write: Titled): Sentence | undefined {
  const { method, url, headers, bytes, json, before, wildcards } = write;
  const query = plainForm(url.search.slice(1));
  const body = bytes?.length ? (json ?? otherBody(headers, bytes)) : {};
  const inQuery = [...url.searchParams.keys()];
  const inBody = isTable(body) ? Object.keys(body) : [];
  // Some servers take a member from either place, and do not say which wins.
  const folded = new Set(inQuery.map(foldName));
  const clear = !inBody.some((name) => folded.has(foldName(name)));

  function valueOf(name: string): unknown {
    if (/^\d+$/.test(name)) return wildcards?.[Number(name) - 1];
    if (name.startsWith('?')) return clear && query ? own(query, name.slice(1)) : undefined;
    // A body could name another resource than its URL does. So except in a POST, a plain name is read from the present resource.
    if (!name.startsWith('+') && method !== 'POST') return reach(before, name.split('.'));
    return clear ? reach(body, name.replace('+', '').split('.')) : undefined;
  }

  function fill(template: string): Sentence | undefined {
    const values = namesIn(template).map((name) => [name, textOf(valueOf(name))] as const);
    return values.every(([, text]) => text) ? { template, values: Object.fromEntries(values) } : undefined;
  }

  const sent = [...inQuery.map((name) => `?${name}`), ...inBody.map((name) => `+${name}`)];
  for (const { title, when = {}, beside = [] } of query && isTable(body) ? cases : []) {
    const told = [...namesIn(title), ...Object.keys(when), ...beside].map((name) =>
      (method === 'POST' ? name.replace(/^(?![?+])/, '+') : name).replace(/\..*/, ''),
    );
    const fits =
      sent.every((name) => told.includes(name)) &&
      Object.entries(when).every(([name, value]) => isDeepStrictEqual(valueOf(name), value));
    const sentence = fits && fill(title);
    if (sentence) return sentence;
  }
  // A new value (`{+name}`) may stand only in a case's title, as only a case accounts for the whole body.
  return title && !title.includes('{+') ? fill(title) : undefined;
}

const namesIn = (template: string): string[] =>
  [...template.matchAll(PLACEHOLDER)].map(([, name = '']) => name);

/** A path through a list leads to each of its items. */
function reach(value: unknown, path: string[]): unknown {
  const [name, ...rest] = path;
  if (name === undefined) return value;
  if (Array.isArray(value)) return value.map((item) => reach(item, path));
  return isTable(value) ? reach(own(value, name), rest) : undefined;
}

function textOf(value: unknown): string {
  const items: unknown[] = [value].flat(2);
  const plain = items.every((item) => typeof item === 'number' || (typeof item === 'string' && item));
  return plain ? visible(items.join(', '), LONGEST_VALUE) : '';
}

const otherBody = (headers: HeaderPairs, bytes: Buffer): Json | undefined =>
  isPlainForm(headers) ? plainForm(bytes.toString('latin1')) : metadataOf(headers, bytes);

/** The JSON that comes before the file in an upload of two parts. */
export function metadataOf(headers: HeaderPairs, bytes: Buffer): Json | undefined {
  try {
    return uploadIn(plainType(headers), bytes).metadata;
  } catch {
    return undefined;
  }
}

/** A form's fields, unless a name repeats, an escape is broken, or it has a `;`, at which some servers split. */
function plainForm(text: string): Record<string, string> | undefined {
  if (/[^!-~]|;/.test(text) || text.split('&', MOST_FIELDS).length === MOST_FIELDS) return undefined;
  try {
    decodeURIComponent(text);
  } catch {
    return undefined;
  }
  const fields = [...new URLSearchParams(`&${text}`)];
  const names = new Set(fields.map(([name]) => foldName(name)));
  return names.size === fields.length ? Object.fromEntries(fields) : undefined;
}
