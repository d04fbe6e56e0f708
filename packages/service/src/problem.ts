import { STATUS_CODES } from 'node:http';
import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import { parser } from '@tokenward/schemas';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Static, TSchema } from 'typebox';
import { AboutOperation } from './about-operation.js';
import type { Log } from './log.js';
import { requestsRefused } from './metrics.js';
import { problemCodes } from './request-spans.js';

/** Every error code of the HTTP APIs, with its status. */
export const PROBLEM_STATUS = {
  bad_request: 400,
  invalid_state: 400,
  consent_denied: 400,
  unauthenticated: 401,
  wrong_credentials: 401,
  forbidden: 403,
  invalid_grant: 403,
  factor_required: 403,
  wrong_factor: 403,
  sso_refused: 403,
  no_password: 403,
  not_found: 404,
  already_exists: 409,
  client_not_configured: 409,
  scope_not_enabled: 409,
  provider_in_use: 409,
  integration_not_connected: 409,
  credential_missing: 409,
  confirmation_required: 409,
  factor_not_enrolled: 409,
  not_waiting: 409,
  not_uncertain: 409,
  too_early: 409,
  paused: 409,
  last_owner: 409,
  last_operator: 409,
  too_large: 413,
  unsupported_media_type: 415,
  invalid_request: 422,
  invalid_input: 422,
  token_refused: 422,
  invalid_assistant: 422,
  idempotency_key_reused: 422,
  rate_limited: 429,
  queue_full: 429,
  storage_full: 429,
  internal: 500,
  provider_error: 502,
  provider_unavailable: 503,
  unavailable: 503,
} as const;
export type ProblemCode = keyof typeof PROBLEM_STATUS;

/** A refusal that the caller may see, sent as an RFC 9457 problem document. */
export class Problem extends Error {
  constructor(
    readonly code: ProblemCode,
    detail: string,
    readonly members: { retry_after?: number; [member: string]: unknown } = {},
  ) {
    super(detail);
  }
}

/** Gives the `Problem` that an error stands for, such as a database that is down, if it knows of one. */
export type Explain = (error: unknown) => Problem | undefined;

@Catch()
export class ProblemFilter implements ExceptionFilter {
  constructor(
    private readonly log: Log,
    private readonly explain?: Explain,
  ) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const { params, routeOptions } = host
      .switchToHttp()
      .getRequest<FastifyRequest<{ Params: { id: string } }>>();
    const operation_id = routeOptions.url?.includes('/operations/:id') ? params.id : undefined;
    const { code, message, members } = problemOf(error, this.log, this.explain, operation_id);
    requestsRefused.inc({ code });
    const status = PROBLEM_STATUS[code];
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    problemCodes.set(reply.request, code);
    if (members.retry_after) reply.header('retry-after', members.retry_after);
    if (status === 401 && !reply.hasHeader('www-authenticate')) reply.header('www-authenticate', 'Bearer');
    reply
      .status(status)
      .type('application/problem+json')
      .send({ type: 'about:blank', title: STATUS_CODES[status], status, code, detail: message, ...members });
  }
}

/** Turns anything else that is not a `Problem` or the framework's own 4xx into a bare 500, and logs it. */
export function problemOf(error: unknown, log: Log, explain?: Explain, operation_id?: string): Problem {
  if (error instanceof AboutOperation) return problemOf(error.cause, log, explain, error.operationId);
  const known = error instanceof Problem ? error : explain?.(error);
  if (known) return known;
  const status =
    error instanceof HttpException ? error.getStatus() : (error as { statusCode?: number }).statusCode;
  if (status === 404) return new Problem('not_found', 'There is no such route.');
  if (status === 413) return new Problem('too_large', "The body is over this route's limit.");
  if (status === 415)
    return new Problem('unsupported_media_type', 'This route does not take that Content-Type.');
  if (status && status < 500)
    return new Problem('bad_request', 'The request is malformed, or its body is not valid JSON.');
  log.error({ err: error, operation_id }, 'A request failed.');
  return new Problem('internal', 'Something went wrong. The log has the details.');
}

/** A pipe that refuses what does not fit the schema. `root` names what is checked, if it is not the body. */
export function fits<S extends TSchema>(schema: S, root = ''): { transform(value: unknown): Static<S> } {
  const parse = parser(schema, root);
  return {
    transform(value) {
      const parsed = parse(value);
      if (!parsed.ok) throw new Problem('invalid_request', `${parsed.problem}.`, { pointer: parsed.pointer });
      return parsed.value;
    },
  };
}
