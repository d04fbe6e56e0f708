type Codec = (text: string) => string;
type Query = Record<string, string | string[]>;

const WRITTEN = ['string', 'bigint', 'boolean'];

/** It leaves a broken escape as it is. */
const unescape: Codec = (text) =>
  String(new URLSearchParams(`=${text.replace(/[&+]/g, encodeURIComponent)}`).get(''));

function parse(
  text: unknown,
  separator?: string,
  equals?: string,
  options?: { maxKeys?: number; decodeURIComponent?: Codec },
): Query {
  const { maxKeys = 1000, decodeURIComponent: decode = unescape } = options ?? {};
  const query = Object.create(null) as Query;
  const pairs = typeof text === 'string' ? text.split(separator || '&', maxKeys || undefined) : [];
  for (const pair of pairs.filter(Boolean)) {
    const [first = '', ...rest] = pair.split(equals || '=').map((part) => part.replaceAll('+', '%20'));
    const [name, value] = [decode(first), decode(rest.join(equals || '='))];
    const earlier = query[name];
    query[name] = earlier === undefined ? value : [earlier, value].flat();
  }
  return query;
}

function stringify(
  query: unknown,
  separator?: string,
  equals?: string,
  options?: { encodeURIComponent?: Codec },
): string {
  const encode = options?.encodeURIComponent ?? encodeURIComponent;
  const write = (value: unknown) =>
    WRITTEN.includes(typeof value) || Number.isFinite(value) ? encode(String(value)) : '';
  return Object.entries(typeof query === 'object' ? (query ?? {}) : {})
    .flatMap(([name, values]) =>
      [values].flat().map((value) => encode(name) + (equals || '=') + write(value)),
    )
    .join(separator || '&');
}

export const querystring = {
  ...{ parse, stringify, unescape },
  ...{ decode: parse, encode: stringify, escape: encodeURIComponent },
};
