// URL and URLSearchParams as thin objects. The host does all the parsing and encoding.
import type { UrlPart, UrlQuestion } from '../child/services.js';
import { host } from './host.js';
import { tagged } from './tagged.js';

type Pair = [name: string, value: string];
type Parts = Record<UrlPart | 'origin', string>;

/** Ties a query to its URL. `read` sets its pairs from the URL's. */
let link: (params: URLSearchParams, onChange: () => void) => (query: string) => void;

function readQuery(query: string): Pair[] {
  return JSON.parse(host('readQuery', query)) as Pair[];
}

function parse(question: UrlQuestion): Parts {
  try {
    return JSON.parse(host('url', JSON.stringify(question))) as Parts;
  } catch {
    throw new TypeError('Invalid URL');
  }
}

class URLSearchParams {
  #pairs: Pair[];
  #onChange: (() => void) | undefined;

  static {
    link = (params, onChange) => {
      params.#onChange = onChange;
      return (query) => (params.#pairs = readQuery(query));
    };
  }

  constructor(init: string | Record<string, string> | Iterable<Pair> = []) {
    if (typeof init !== 'object' || init === null) {
      this.#pairs = readQuery(String(init));
    } else {
      const pairs = Symbol.iterator in init ? [...init] : Object.entries(init);
      this.#pairs = pairs.map(([name, value]) => [String(name), String(value)]);
    }
  }

  get size(): number {
    return this.#pairs.length;
  }

  get(name: string): string | null {
    return this.getAll(name)[0] ?? null;
  }

  getAll(name: string): string[] {
    return this.#pairs.filter(matching(name)).map(([, value]) => value);
  }

  has(name: string, value?: string): boolean {
    return this.#pairs.some(matching(name, value));
  }

  append(name: string, value: string): void {
    this.#pairs.push([String(name), String(value)]);
    this.#onChange?.();
  }

  set(name: string, value: string): void {
    const matches = matching(name);
    const first = this.#pairs.find(matches);
    if (!first) return this.append(name, value);
    first[1] = String(value);
    this.#change(this.#pairs.filter((pair) => pair === first || !matches(pair)));
  }

  delete(name: string, value?: string): void {
    const matches = matching(name, value);
    this.#change(this.#pairs.filter((pair) => !matches(pair)));
  }

  sort(): void {
    this.#change(this.#pairs.toSorted(([a], [b]) => (a < b ? -1 : Number(a > b))));
  }

  forEach(callback: (value: string, name: string, params: this) => void): void {
    for (const [name, value] of this) callback(value, name, this);
  }

  entries(): IterableIterator<Pair> {
    return this.#pairs.map((pair): Pair => [...pair]).values();
  }

  keys(): IterableIterator<string> {
    return this.#pairs.map(([name]) => name).values();
  }

  values(): IterableIterator<string> {
    return this.#pairs.map(([, value]) => value).values();
  }

  [Symbol.iterator](): IterableIterator<Pair> {
    return this.entries();
  }

  toString(): string {
    return host('writeQuery', JSON.stringify(this.#pairs));
  }

  #change(pairs: Pair[]): void {
    this.#pairs = pairs;
    this.#onChange?.();
  }
}

function matching(name: string, value?: string): (pair: Pair) => boolean {
  return (pair) => pair[0] === String(name) && (value === undefined || pair[1] === String(value));
}

class URL {
  #parts: Parts;
  #params: URLSearchParams | undefined;
  #readParams: ((query: string) => void) | undefined;

  static {
    const parts = [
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
    for (const part of parts) {
      Object.defineProperty(this.prototype, part, {
        get(this: URL) {
          return this.#parts[part];
        },
        set(this: URL, value: string) {
          this.#change(part, value);
          this.#readParams?.(this.#parts.search);
        },
      });
    }
  }

  static canParse(url: string, base?: string): boolean {
    try {
      return Boolean(new URL(url, base));
    } catch {
      return false;
    }
  }

  static parse(url: string, base?: string): URL | null {
    return URL.canParse(url, base) ? new URL(url, base) : null;
  }

  constructor(url: string | URL, base?: string | URL) {
    this.#parts = parse({ url: String(url), base: base?.toString() });
  }

  get origin(): string {
    return this.#parts.origin;
  }

  get searchParams(): URLSearchParams {
    if (!this.#params) {
      this.#params = new URLSearchParams();
      this.#readParams = link(this.#params, () => this.#change('search', String(this.#params)));
      this.#readParams(this.#parts.search);
    }
    return this.#params;
  }

  toString(): string {
    return this.#parts.href;
  }

  toJSON(): string {
    return this.#parts.href;
  }

  #change(part: UrlPart, value: string): void {
    this.#parts = parse({ url: this.#parts.href, change: [part, String(value)] });
  }
}

Object.assign(globalThis, tagged({ URL, URLSearchParams }));
