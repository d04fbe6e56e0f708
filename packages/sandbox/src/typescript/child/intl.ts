// Node's `Intl`, for a guest. Only the listed methods can be reached, with values that JSON can hold.
import { INTL_METHODS, type IntlKind, LOCALE_PARTS } from '../intl-methods.js';

export interface IntlQuestion {
  /** A class, or `value` for a method of a date, a number or a string, or `static` for a function. */
  kind: IntlKind | 'Locale' | 'value' | 'static';
  /** The constructor's arguments, or the value. */
  made: unknown[];
  method: string;
  args: unknown[];
}

export interface IntlAnswer {
  value?: unknown;
  error?: { name: string; message: string };
}

type Callable = (...args: unknown[]) => unknown;
type Methods = Record<string, Callable | undefined>;

const MAX_QUESTION_LENGTH = 2 ** 18;
const MAX_SETTINGS_LENGTH = 4096;
/** Each holds tens of kilobytes outside the heap, where no limit sees them. */
const MAX_FORMATTERS = 1_000;
/** Without it, a locale that ICU lacks would give way to the host's own. */
const FALLBACK = 'en-US';

const VALUE_METHOD = /^toLocale(|Date|Time)String$|^toLocale(Lower|Upper)Case$/;

function decode(encoded: unknown): unknown {
  const { date, number, bigint, json } = Object(encoded) as Record<string, string | undefined>;
  if (date !== undefined) return new Date(Number(date));
  if (bigint !== undefined) return BigInt(bigint);
  return number === undefined ? json : Number(number);
}

const withFallback = (locales: unknown): unknown[] => [
  ...(locales === undefined ? [] : [locales].flat()),
  FALLBACK,
];

/** One attempt's use of `Intl`. */
export class IntlService {
  /** Those that earlier attempts made hold nothing of theirs but a locale and its options. */
  static readonly #formatters = new Map<string, Methods>();

  constructor(readonly used = new Set<string>()) {}

  /** Whether this process holds so many that it is better replaced. */
  static get isFull(): boolean {
    return IntlService.#formatters.size >= MAX_FORMATTERS;
  }

  answer(json: string): string {
    let answer: IntlAnswer;
    try {
      if (json.length > MAX_QUESTION_LENGTH) throw new RangeError('the text is too long for Intl');
      answer = { value: this.#work(JSON.parse(json) as IntlQuestion) };
    } catch (error) {
      const { name, message } = error as Error;
      answer = { error: { name, message } };
    }
    return JSON.stringify(answer);
  }

  #work({ kind, made, method, args }: IntlQuestion): unknown {
    const [first, second] = made.map(decode);
    const [one, two] = args.map(decode);
    if (kind === 'static') {
      if (method === 'getCanonicalLocales' || method === 'supportedValuesOf')
        return Intl[method](one as never);
      if (Object.hasOwn(INTL_METHODS, method))
        return Intl[method as 'Collator'].supportedLocalesOf(one as string);
    } else if (kind === 'value') {
      this.#count(JSON.stringify([method, args]));
      if (VALUE_METHOD.test(method) && (typeof first !== 'object' || first instanceof Date))
        return (first as Methods)[method]?.(withFallback(one), two);
    } else if (kind === 'Locale') {
      const locale = new Intl.Locale(first as string, second as object);
      if (LOCALE_PARTS.includes(method)) return Reflect.get(locale, method);
      return String(method === 'maximize' || method === 'minimize' ? locale[method]() : locale);
    } else if (
      Object.hasOwn(INTL_METHODS, kind) &&
      ['resolvedOptions', ...INTL_METHODS[kind]].includes(method)
    ) {
      const key = this.#count(JSON.stringify([kind, made]));
      const formatter =
        IntlService.#formatters.get(key) ?? Reflect.construct(Intl[kind], [withFallback(first), second]);
      IntlService.#formatters.set(key, formatter);
      const value = formatter[method](one, two);
      // Each segment would repeat the whole text.
      return method === 'segment' ? Array.from(value as Intl.Segments, ({ input, ...rest }) => rest) : value;
    }
    throw new TypeError('the sandbox has no such part of Intl');
  }

  #count(key: string): string {
    if (key.length > MAX_SETTINGS_LENGTH) throw new RangeError('the locales and options are too long');
    if (this.used.add(key).size > MAX_FORMATTERS)
      throw new RangeError(`an attempt uses at most ${MAX_FORMATTERS} different locales and options`);
    return key;
  }
}
