// `Intl` and the `toLocale…` methods as thin objects. The host does all the work, since QuickJS's own ignore the locale.
import type { IntlAnswer, IntlQuestion } from '../child/intl.js';
import { INTL_METHODS, type IntlKind, LOCALE_PARTS } from '../intl-methods.js';
import { host } from './host.js';

/** What JSON would lose. */
function encode(value: unknown): unknown {
  if (value instanceof Date) return { date: String(value.getTime()) };
  if (typeof value === 'number') return { number: Object.is(value, -0) ? '-0' : String(value) };
  if (typeof value === 'bigint') return { bigint: String(value) };
  if (value instanceof Locale) return { json: String(value) };
  if (typeof value === 'object' && value !== null && Symbol.iterator in value)
    return { json: Array.from(value as Iterable<unknown>, String) };
  if (typeof value !== 'object' || value === null) return { json: value };
  const options: Record<string, unknown> = {};
  for (const name in value) {
    const option: unknown = Reflect.get(value, name);
    options[name] = typeof option === 'number' && !Number.isFinite(option) ? String(option) : option;
  }
  return { json: options };
}

/** An object is converted here, where its methods are. */
function toArgument(kind: IntlKind, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || kind === 'ListFormat') return value;
  if (kind === 'Collator' || kind === 'DisplayNames' || kind === 'Segmenter') return String(value);
  const primitive: unknown = value.valueOf();
  return typeof primitive === 'object' ? String(value) : primitive;
}

function ask(kind: IntlQuestion['kind'], made: unknown[], method: string, args: unknown[]): unknown {
  const question: IntlQuestion = { kind, made, method, args: args.map(encode) };
  const { value, error } = JSON.parse(host('intl', JSON.stringify(question))) as IntlAnswer;
  if (error) throw new (error.name === 'TypeError' ? TypeError : RangeError)(error.message);
  return value;
}

class Locale {
  readonly #tag: string;

  constructor(tag: string | Locale, options?: object) {
    const made = [encode(tag), encode(options)];
    this.#tag = ask('Locale', made, 'toString', []) as string;
    for (const part of LOCALE_PARTS)
      Object.defineProperty(this, part, { get: () => ask('Locale', made, part, []) });
  }

  maximize(): Locale {
    return new Locale(ask('Locale', [encode(this)], 'maximize', []) as string);
  }

  minimize(): Locale {
    return new Locale(ask('Locale', [encode(this)], 'minimize', []) as string);
  }

  toString(): string {
    return this.#tag;
  }
}

/** Like the real ones, it may be called without `new`, and `format` and `compare` may be passed on unbound. */
function formatter(kind: IntlKind): object {
  function Formatter(locales?: unknown, options?: unknown): object {
    const made = [encode(locales), encode(options)];
    const self = Object.create(Formatter.prototype as object) as object;
    ask(kind, made, 'resolvedOptions', []);
    for (const method of ['resolvedOptions', ...INTL_METHODS[kind]]) {
      const value = (...args: unknown[]) => {
        // The present is the attempt's, and not the host's.
        if (kind === 'DateTimeFormat' && /^format(ToParts)?$/.test(method) && args[0] === undefined)
          args[0] = Date.now();
        const given = args.slice(0, 2).map((each) => toArgument(kind, each));
        const answer = ask(kind, made, method, given);
        return method === 'segment'
          ? (answer as object[]).map((part) => ({ ...part, input: String(given[0]) }))
          : answer;
      };
      Object.defineProperty(self, method, { value, writable: true, configurable: true });
    }
    return self;
  }
  const supportedLocalesOf = (locales: unknown) => ask('static', [], kind, [locales]);
  return Object.assign(Formatter, { supportedLocalesOf });
}

function override(
  prototype: object,
  method: string,
  value: (this: never, ...args: never[]) => unknown,
): void {
  Object.defineProperty(prototype, method, { value, writable: true, configurable: true });
}

const ON_HOST: [prototype: object, read: (value: never) => unknown, methods: string[]][] = [
  [Date.prototype, (date) => date, ['toLocaleString', 'toLocaleDateString', 'toLocaleTimeString']],
  [Number.prototype, Number, ['toLocaleString']],
  [BigInt.prototype, BigInt, ['toLocaleString']],
  [String.prototype, String, ['toLocaleLowerCase', 'toLocaleUpperCase']],
];

for (const [prototype, read, methods] of ON_HOST)
  for (const method of methods)
    override(prototype, method, function (locales: unknown, options: unknown) {
      return ask('value', [encode(read(this))], method, [locales, options]);
    });

override(String.prototype, 'localeCompare', function (other: unknown, locales: unknown, options: unknown) {
  return ask('Collator', [encode(locales), encode(options)], 'compare', [String(this), String(other)]);
});

for (const prototype of [Array.prototype, Object.getPrototypeOf(Uint8Array.prototype) as object])
  override(prototype, 'toLocaleString', function (this: (Date | null)[], ...args: []) {
    return Array.from(this, (item) => item?.toLocaleString(...args) ?? '').join();
  });

Object.assign(globalThis, {
  Intl: {
    ...Object.fromEntries(Object.keys(INTL_METHODS).map((kind) => [kind, formatter(kind as IntlKind)])),
    Locale,
    getCanonicalLocales: (locales: unknown) => ask('static', [], 'getCanonicalLocales', [locales]),
    supportedValuesOf: (key: unknown) => ask('static', [], 'supportedValuesOf', [key]),
  },
});
