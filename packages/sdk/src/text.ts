import type { MessageRef } from './contracts/channel.js';
import { sha256 } from './platform.js';

/** The value of one placeholder. Make it with {@link integer}, {@link domain}, {@link dnsName} or {@link identifier}. */
export interface Param {
  readonly kind: 'integer' | 'domain' | 'dns_name' | 'identifier';
  readonly value: string | number;
  readonly maxLength: number;
}

/** A message of the Assistant's catalog. Make it with {@link text}. */
export interface Text {
  readonly template: string;
  readonly params: Readonly<Record<string, Param>>;
  readonly maxLength?: number;
}

const MAX_NAME_LENGTH = 253;

const FORMS = {
  integer: [/^[0-9]+$/, 'integer() takes a whole number that is not negative'],
  domain: [
    /^[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?(?:\.[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?)+$/,
    'domain() takes a lowercase domain such as example.com',
  ],
  dns_name: [
    /^[a-z0-9_](?:[a-z0-9_-]{0,61}[a-z0-9_])?(?:\.[a-z0-9_](?:[a-z0-9_-]{0,61}[a-z0-9_])?)*$/,
    'dnsName() takes a lowercase DNS name',
  ],
  identifier: [
    /^[A-Za-z0-9][A-Za-z0-9._:-]*$/,
    'identifier() takes a letter or digit, then those or . _ : -',
  ],
} as const;

/**
 * Copy that a person reads: a reviewed template, and values that cannot carry prose.
 *
 * @param template A string literal, with `{name}` once for each parameter.
 * @param options `maxLength` is needed only where the call is not written directly in a request.
 * @example text('Delete {count} records?', { count: integer(records.length, { digits: 3 }) })
 */
export function text(
  template: string,
  params: Record<string, Param> = {},
  options?: { maxLength: 80 | 120 | 160 | 500 },
): Text {
  for (const [name, value] of Object.entries(params)) {
    if (!Object.hasOwn(FORMS, value?.kind)) {
      throw new TypeError(`wrap the value of ${name} in integer(), domain(), dnsName() or identifier()`);
    }
    param(value.kind, value.value, value.maxLength);
  }
  return { template, params: { ...params }, ...options };
}

/** A whole number that is not negative, of at most `digits` digits (15 or fewer). */
export function integer(value: number, { digits }: { digits: number }): Param {
  return param('integer', value, digits);
}

/** A lowercase domain of two labels or more. `maxLength` defaults to 253. */
export function domain(value: string, { maxLength = MAX_NAME_LENGTH }: { maxLength?: number } = {}): Param {
  return param('domain', value, maxLength);
}

/** A lowercase DNS name, which may be a single label and may hold underscores. `maxLength` defaults to 253. */
export function dnsName(value: string, { maxLength = MAX_NAME_LENGTH }: { maxLength?: number } = {}): Param {
  return param('dns_name', value, maxLength);
}

/** A letter or digit, followed by letters, digits and `._:-`. `maxLength` is 128 or less. */
export function identifier(value: string, { maxLength }: { maxLength: number }): Param {
  return param('identifier', value, maxLength);
}

function param(kind: Param['kind'], value: string | number, maxLength: number): Param {
  const [pattern, rule] = FORMS[kind];
  const written = String(value);
  const ofItsType = typeof value === (kind === 'integer' ? 'number' : 'string');
  if (!(ofItsType && written.length <= maxLength && pattern.test(written))) {
    throw new RangeError(`${rule}, in at most ${maxLength} characters`);
  }
  return { kind, value, maxLength };
}

export function reference(copy: Text, field: string): MessageRef {
  if (typeof copy?.template !== 'string') {
    throw new TypeError(`${field} must be written as text('…'), so that it can be reviewed and translated`);
  }
  const params = Object.entries(copy.params).map(([name, { value }]) => [name, value] as const);
  return {
    message: sha256(copy.template),
    params: Object.fromEntries(params.sort(([a], [b]) => (a < b ? -1 : 1))),
  };
}
