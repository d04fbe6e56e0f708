import { Unusable } from './description.js';

const MAX_PATH_LENGTH = 2048;
const MOST_VARIABLES = 32;

/** An operation's path, in a template's form. */
export interface Path {
  /** With `{name}` for each variable, and with any fixed query. */
  template: string;
  /** By name, whether the value may span segments. */
  variables: Map<string, boolean>;
  /** The names in the fixed query. */
  fixed: string[];
}

const encoded = (text: string): string =>
  text.toWellFormed().replace(/[^!-~]|["<>\\^`|]/gu, encodeURIComponent);

/** Descriptions tell operations apart by a fragment, which is never sent, or by a query, which is. */
export function readPath(path: string): Path {
  if (path.length > MAX_PATH_LENGTH)
    throw new Unusable(`its path is longer than ${MAX_PATH_LENGTH} characters`);
  const sent = path.replace(/\{[?&][^{}]*\}/g, '').replace(/#.*/s, '');
  const [, start = '', query = ''] = /^\/*([^?]*)\??(.*)$/s.exec(sent) ?? [];

  const variables = new Map<string, boolean>();
  // A doubled slash is a slip, and would match no route.
  const parts = start
    .replace(/\/+/g, '/')
    .split(/\{([^{}]+)\}/)
    .map((part, index) => {
      if (index % 2 === 0) {
        if (/[{}]/.test(part)) throw new Unusable('its path has a brace that is not closed');
        return encoded(part);
      }
      // Google writes `{+name}`, and Amazon `{name+}`, for a value with slashes.
      const name = part.replace(/^\+|[+*]$/g, '');
      variables.set(name, name !== part);
      return `{${name}}`;
    });
  if (parts.length > 2 * MOST_VARIABLES + 1)
    throw new Unusable(`its path has over ${MOST_VARIABLES} variables`);
  // A query pair with a variable is dropped, as the description also lists it among the parameters.
  const pairs = query.split('&').filter((pair) => pair !== '' && !/[{}]/.test(pair));
  const search = pairs.length > 0 ? `?${encoded(pairs.join('&'))}` : '';
  return {
    template: `/${parts.join('')}${search}`,
    variables,
    fixed: [...new URLSearchParams(search).keys()],
  };
}
