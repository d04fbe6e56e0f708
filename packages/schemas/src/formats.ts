import type { Format as Spec } from '@tokenward/contracts';
import { isTransportHeader } from '@tokenward/contracts/headers';
import Type, { type TString } from 'typebox';
import type { Code } from './report.js';
import { publicTextProblem, quote } from './text.js';

export const MAX_ID_LENGTH = 64;
const RESERVED_IDS = ['postgres', 'assistant-egress', 'shimpz-assistant-egress'];
const PRIVATE_SUFFIXES =
  'arpa example home internal invalid lan local localdomain localhost onion test'.split(' ');
const HEADER_TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const DNS_LABEL = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;
const ROUTE_SEGMENT = /^(\*|(?!\.\.?$)[\w.~!$&'()+,;=:@-]+)$/;

export const MAX_DNS_NAME_LENGTH = 253;
export const ID_RULE = `lowercase letters, digits and single inner dashes, a letter first, at most ${MAX_ID_LENGTH} in all`;

export function isId(text: string): boolean {
  return text.length <= MAX_ID_LENGTH && /^[a-z][a-z0-9]*(-[a-z0-9]+)*$/.test(text);
}

export const LONGEST_ASSISTANT_ID = 40;

/** For an id that a person chooses outside a manifest. It follows the name of what was given. */
export function assistantIdProblem(id: string): string | undefined {
  if (RESERVED_IDS.includes(id)) return `cannot be ${quote(id)}, which is reserved`;
  if (isId(id) && id.length <= LONGEST_ASSISTANT_ID) return undefined;
  return `must be ${ID_RULE.replace(/\d+/, String(LONGEST_ASSISTANT_ID))}, not ${quote(id)}`;
}

export function isDomain(text: string): boolean {
  const labels = text.split('.');
  // A URL parser reads a name that ends in a number, decimal or hex, as an IPv4 address.
  const isAddress = /\.(\d+|0x[0-9a-f]*)$/.test(text);
  return (
    text.length <= MAX_DNS_NAME_LENGTH &&
    labels.length > 1 &&
    !isAddress &&
    labels.every((label) => DNS_LABEL.test(label))
  );
}

const OWN_HOSTS = ". Format 2 may name a company's own host that is in `TOKENWARD_PRIVATE_HOSTS`";

function hostProblem(host: string): string | undefined {
  if (!isDomain(host)) {
    return `must be an exact lowercase DNS name such as \`api.example.com\`, without scheme, port, path, wildcard or IP address, not ${quote(host)}${/^[a-z][a-z0-9.-]*(:\d+)?$/.test(host) ? OWN_HOSTS : ''}`;
  }
  const suffix = host.slice(host.lastIndexOf('.') + 1);
  return PRIVATE_SUFFIXES.includes(suffix)
    ? `must be a public host, and \`.${suffix}\` names are not${OWN_HOSTS}`
    : undefined;
}

/** The host of a plain https URL on a public name, or on one of the operator's own. */
export function hostOfUrl(url: string, privateHosts: readonly string[] = []): string | undefined {
  const host = /^https:\/\/([^/?#]+)/.exec(url)?.[1];
  const isPlain = /^[!-~]+$/.test(url) && !url.includes('\\') && URL.canParse(url);
  return isPlain && host && (privateHosts.includes(host) || !hostProblem(host)) ? host : undefined;
}

/** A path with any query, which a URL parser leaves on its host and does not shorten. */
export function isTarget(text: string): boolean {
  return /^\/(?!\/)[!-~]*$/.test(text) && !/[#\\]|^[^?]*\/(\.|%2e){1,2}([/?;]|$)/i.test(text);
}

export const isMediaType = (text: string): boolean => /^[\w!#$&^.+-]+\/[\w!#$&^.+-]+( *;[ -~]*)?$/.test(text);

interface Format {
  code: Code;
  /** Completes a sentence that begins with the value's name. */
  problem(text: string): string | undefined;
}

function must(code: Code, test: (text: string) => boolean, rule: string): Format {
  return { code, problem: (text) => (test(text) ? undefined : `must be ${rule}, not ${quote(text)}`) };
}

function matching(code: Code, pattern: RegExp, rule: string): Format {
  return must(code, (text) => pattern.test(text), rule);
}

const publicText = (spec: Spec): Format => ({
  code: 'invalid_text',
  problem: (text) => publicTextProblem(text, spec),
});

/** Public text that joins the message catalog, where a brace opens a placeholder. */
const copy = (spec: Spec): Format => ({
  code: 'invalid_text',
  problem: (text) =>
    publicTextProblem(text, spec) ?? (/[{}]/.test(text) ? 'must not contain braces' : undefined),
});

/** The forms that a string in a manifest or a contract can be held to. */
export const FORMATS = {
  id: must('invalid_id', isId, ID_RULE),
  assistant_id: {
    code: 'invalid_id',
    problem: (id) => {
      if (RESERVED_IDS.includes(id)) return `cannot be ${quote(id)}, which is reserved; choose another`;
      return isId(id)
        ? undefined
        : `must be lowercase letters, digits and single inner dashes, a letter first, not ${quote(id)}`;
    },
  },
  version: matching(
    'invalid_version',
    /^(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}$/,
    'MAJOR.MINOR.PATCH with no suffix, such as `1.0.0`',
  ),
  public_text_1: publicText(1),
  public_text_2: publicText(2),
  copy_1: copy(1),
  copy_2: copy(2),
  prose: {
    code: 'invalid_text',
    problem: (text) =>
      text.trim() === '' || /(?![\t\n\r])[\p{Cc}\p{Cs}]/u.test(text)
        ? 'must be text that is not blank, without control characters'
        : undefined,
  },
  creator: matching(
    'invalid_creator',
    /^@[a-z0-9][a-z0-9-]{1,30}[a-z0-9]$/,
    '`@` and 3 to 32 lowercase letters, digits or inner dashes',
  ),
  repository: matching(
    'invalid_url',
    /^https:\/\/github\.com\/[A-Za-z0-9][A-Za-z0-9-]{0,38}\/(?!\.\.?$)[\w.-]{1,100}$/,
    '`https://github.com/OWNER/REPO`',
  ),
  url: must(
    'invalid_url',
    (url) => hostOfUrl(url) !== undefined,
    'an https URL on a public lowercase host, without user or port',
  ),
  host: { code: 'invalid_host', problem: hostProblem },
  header: {
    code: 'invalid_header',
    problem: (name) => {
      if (isTransportHeader(name.toLowerCase()))
        return `cannot be ${quote(name)}, which belongs to the connection; name the header that carries the key`;
      return HEADER_TOKEN.test(name)
        ? undefined
        : `must be a header name such as \`X-Api-Key\`, not ${quote(name)}`;
    },
  },
  scheme: matching('invalid_header', HEADER_TOKEN, 'one word such as `Bearer`'),
  parameter: matching('invalid_value', /^[\w.~$[\]-]+$/, 'a parameter name such as `api_key`'),
  cookie: matching('invalid_value', HEADER_TOKEN, 'a cookie name such as `session`'),
  field: matching('invalid_header', HEADER_TOKEN, 'a name such as `X-Request-Id`'),
  field_value: matching('invalid_header', /^[ -~]*$/, 'printable ASCII'),
  media_type: must('invalid_value', isMediaType, 'one media type such as `application/json`'),
  target: must(
    'invalid_route',
    isTarget,
    'a path such as `/v1/me`, in printable ASCII, without a fragment or dot segments',
  ),
  route: must(
    'invalid_route',
    (path) =>
      path === '/' ||
      (path.startsWith('/') &&
        path
          .slice(1)
          .split('/')
          .every((segment) => ROUTE_SEGMENT.test(segment))),
    'a path such as `/v1/*/messages`, where `*` is one whole segment, without empty, dot or encoded segments',
  ),
  route_2: must(
    'invalid_route',
    (path) => {
      const segments = path
        .replace(/(?<=.)\/$/, '')
        .slice(1)
        .split('/');
      const isSound = segments.every((segment) => ROUTE_SEGMENT.test(segment) || /^\{\*\*?\}$/.test(segment));
      return path === '/' || (path.startsWith('/') && isSound && path.split('{**}').length <= 2);
    },
    'a path such as `/v1/*/messages`, where `*`, `{*}` or one `{**}` is a whole segment, without empty, dot or encoded segments',
  ),
  pointer: matching('invalid_verifier', /^(\/([^/~]|~[01])*)*$/, 'a JSON pointer such as `/record/id`'),
} satisfies Record<string, Format>;

export type FormatName = keyof typeof FORMATS;

export function formatted(format: FormatName, maxLength?: number): TString {
  return Type.String(maxLength === undefined ? { format } : { format, maxLength });
}
