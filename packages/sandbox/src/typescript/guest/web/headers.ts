type Pair = [name: string, value: string];

export type HeadersInit = Iterable<Iterable<unknown>> | Record<string, unknown>;

const NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const NOT_IN_VALUE = /[\0\r\n\u0100-\uffff]/;

function nameOf(name: unknown): string {
  if (!NAME.test(String(name))) throw new TypeError(`${JSON.stringify(name)} is not a header's name`);
  return String(name).toLowerCase();
}

function valueOf(name: unknown, value: unknown): string {
  const text = String(value).replace(/^[ \t\r\n]+|[ \t\r\n]+$/g, '');
  if (NOT_IN_VALUE.test(text)) throw new TypeError(`the header ${name} holds a character that no header may`);
  return text;
}

export class Headers {
  readonly #values = new Map<string, string[]>();

  constructor(init: HeadersInit = []) {
    for (const pair of Symbol.iterator in init ? init : Object.entries(init)) {
      const parts = [...pair];
      if (typeof pair === 'string' || parts.length !== 2)
        throw new TypeError('each header is a name and a value');
      this.append(parts[0], parts[1]);
    }
  }

  append(name: unknown, value: unknown): void {
    const key = nameOf(name);
    this.#values.set(key, [...(this.#values.get(key) ?? []), valueOf(name, value)]);
  }

  set(name: unknown, value: unknown): void {
    this.#values.set(nameOf(name), [valueOf(name, value)]);
  }

  delete(name: unknown): void {
    this.#values.delete(nameOf(name));
  }

  has(name: unknown): boolean {
    return this.#values.has(nameOf(name));
  }

  get(name: unknown): string | null {
    const key = nameOf(name);
    return this.#values.get(key)?.join(key === 'cookie' ? '; ' : ', ') ?? null;
  }

  getSetCookie(): string[] {
    return [...(this.#values.get('set-cookie') ?? [])];
  }

  forEach(callback: (value: string, name: string, headers: this) => void, self?: unknown): void {
    for (const [name, value] of this) callback.call(self, value, name, this);
  }

  entries(): IterableIterator<Pair> {
    const pairsOf = (name: string) =>
      (name === 'set-cookie' ? this.getSetCookie() : [this.get(name)]).map((value) => [name, value] as Pair);
    return [...this.#values.keys()].sort().flatMap(pairsOf).values();
  }

  keys(): IterableIterator<string> {
    return Array.from(this, ([name]) => name).values();
  }

  values(): IterableIterator<string> {
    return Array.from(this, ([, value]) => value).values();
  }

  [Symbol.iterator](): IterableIterator<Pair> {
    return this.entries();
  }
}
