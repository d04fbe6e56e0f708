import {
  type ActionFrame,
  ATTEMPT_LIMITS,
  AUTHORIZATIONS,
  type Failure,
  type Format,
  type JsonObject,
  LIMITS,
  OPTION_LIMITS,
} from '@tokenward/contracts';
import { closed, type Parsed, parser } from '@tokenward/schemas';
import { isUtf8 } from 'node:buffer';
import Type, { type TProperties, type TSchema } from 'typebox';
import { GuestError, violation } from './errors.js';
import { inexactPart } from './exact-json.js';

/** A failure may bring its traceback, for `onTraceback`. */
export type GuestFrame = ActionFrame & { traceback?: string };

const RESULT_START = '{"type":"result","result":';
const MAX_RESULT_FRAME_BYTES = RESULT_START.length + LIMITS.resultBytes + '}'.length;

/** A call's body in base64, with room for the rest of it. */
export const maxFrameBytes = (format: Format): number =>
  Math.max(MAX_RESULT_FRAME_BYTES, 1.5 * ATTEMPT_LIMITS[format].requestBodyBytes);

/** The `error_type` by which an SDK says that it could not write the result as JSON. */
const INVALID_RESULT = 'InvalidResultError';

const nullable = <S extends TSchema>(schema: S) => Type.Union([schema, Type.Null()]);
const count = Type.Integer({ minimum: 0 });
const digest = Type.String({ pattern: '^[0-9a-f]{64}$' });
const id = Type.String({ minLength: 1, maxLength: 64 });

const base64 = Type.String({ pattern: '^[A-Za-z0-9+/]*={0,2}$' });

const message = closed({
  message: digest,
  params: Type.Record(Type.String(), Type.Union([Type.String({ maxLength: 253 }), Type.Integer()]), {
    maxProperties: 8,
    additionalProperties: false,
  }),
});
const copy = Type.Union([message, Type.String({ maxLength: LIMITS.plainTextLength })]);
const asked = { ordinal: count, fingerprint: digest, title: copy, description: copy };
const field = { ...asked, label: copy, required: Type.Boolean() };
const typed = { ...field, placeholder: nullable(copy), min_length: count, max_length: count };
const option = closed({
  value: Type.String({ minLength: 1, maxLength: OPTION_LIMITS[2].length }),
  label: copy,
  description: nullable(copy),
});
const picked = { ...field, options: Type.Array(option, { maxItems: OPTION_LIMITS[2].most }) };

const request = Type.Union([
  closed({ kind: Type.Enum(AUTHORIZATIONS), ...asked }),
  closed({ kind: Type.Enum(['input:text', 'input:textarea', 'input:phone']), ...typed }),
  closed({ kind: Type.Literal('input:password'), ...typed, stored_input: id }),
  closed({ kind: Type.Enum(['input:select', 'input:choice']), ...picked }),
  closed({ kind: Type.Literal('input:choices'), ...picked, min_selections: count, max_selections: count }),
]);

export function frameParser<T extends string, P extends TProperties>(type: T, members: P) {
  return parser(closed({ type: Type.Literal(type), ...members }), 'frame');
}

export const parseFailure = frameParser('failure', {
  failure: closed({
    error_type: Type.String(),
    message: Type.String(),
    provider: nullable(Type.String()),
    http_status: nullable(Type.Integer()),
    response_excerpt: nullable(Type.String()),
    redacted: Type.Boolean(),
    truncated: Type.Boolean(),
  }),
  traceback: Type.Optional(Type.String()),
});

export type FrameParsers<F> = Record<string, (value: unknown) => Parsed<F>>;

/** Each frame that `contracts` declares has a schema, and whatever passes that schema is of the declared type. */
type ActionFrameParsers = { [F in GuestFrame as F['type']]: (value: unknown) => Parsed<F> };

// A call's method, URL and headers are the egress rules' to judge, so that each refusal is audited.
const ACTION_FRAMES: ActionFrameParsers = {
  fetch: frameParser('fetch', {
    method: Type.String(),
    url: Type.String(),
    headers: Type.Array(Type.Tuple([Type.String(), Type.String()])),
    body: Type.Optional(base64),
    timeout_ms: Type.Optional(Type.Integer({ minimum: 1, maximum: LIMITS.fetchTimeoutMs })),
  }),
  wait: frameParser('wait', { ms: Type.Optional(count) }),
  describe: frameParser('describe', { text: Type.String({ maxLength: 2 * LIMITS.plainTextLength }) }),
  file: frameParser('file', { name: Type.String({ pattern: '^[^\\p{C}/\\\\]{1,255}$' }), content: base64 }),
  // It comes from `JSON.parse`, so its members are JSON without a check.
  result: frameParser('result', { result: Type.Unsafe<JsonObject>({ type: 'object' }) }),
  request: frameParser('request', { request }),
  stored_input_rejected: frameParser('stored_input_rejected', { stored_input: id }),
  failure: parseFailure,
};

/** Parses one line as one of the given frames, or throws. */
export function readFrame<F>(line: Buffer, parsers: FrameParsers<F>): F {
  const value = parseJson(line);
  const type = (value as { type?: unknown } | null)?.type;
  const parse = typeof type === 'string' && Object.hasOwn(parsers, type) ? parsers[type] : undefined;
  if (!parse) throw violation('sent a frame of no known type');
  const parsed = parse(value);
  if (!parsed.ok) throw refusal(line, `is malformed: ${parsed.problem}`);
  return parsed.value;
}

export function readActionFrame(line: Buffer): GuestFrame {
  const frame = readFrame<GuestFrame>(line, ACTION_FRAMES);
  const isBulky = frame.type === 'fetch' || frame.type === 'file';
  if (!isBulky && line.length > MAX_RESULT_FRAME_BYTES) throw oversizedActionFrame(line, 1);
  const inexact = inexactPart(line.toString());
  if (inexact) throw refusal(line, `holds ${inexact}`);
  return frame;
}

export function oversizedActionFrame(start: Buffer, format: Format): GuestError {
  const most = isResult(start) ? LIMITS.resultBytes : maxFrameBytes(format);
  return refusal(start, `is larger than ${Math.floor(most / 1024)} KiB`);
}

export function failureError({ error_type, message }: Failure): GuestError {
  if (error_type === INVALID_RESULT) return new GuestError('invalid_result', message);
  return new GuestError('action_failed', message ? `${error_type}: ${message}` : error_type);
}

function parseJson(line: Buffer): unknown {
  if (!isUtf8(line)) throw refusal(line, 'is not UTF-8');
  try {
    return JSON.parse(line.toString());
  } catch {
    throw refusal(line, 'is not JSON');
  }
}

const isResult = (line: Buffer): boolean => line.toString('latin1', 0, RESULT_START.length) === RESULT_START;

/** A bad result is a creator's everyday mistake. Any other bad frame did not come from an SDK. */
function refusal(line: Buffer, problem: string): GuestError {
  return isResult(line)
    ? new GuestError('invalid_result', `The result ${problem}.`)
    : violation(`sent a frame that ${problem}`);
}
