import { applyDecorators, HttpCode, RequestMapping, RequestMethod, SetMetadata } from '@nestjs/common';
import type { ExecutionContext } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import type { TObject, TSchema } from 'typebox';
import { describeRoute } from './openapi.js';

export const WORKSPACE = '/v1/workspaces/:workspace';

/** Who may call a route. Under a workspace, the caller must also belong to it. */
export const AUDIENCES = {
  anyone: 'Anyone.',
  either: 'A person or an agent key.',
  agent: 'An agent key.',
  person: 'A person.',
  present: 'A person, but not with the token that `tokenward login` stores.',
  owner: 'An owner of the workspace, but not with the token that `tokenward login` stores.',
  operator: 'An operator, but not with the token that `tokenward login` stores.',
} as const;

export interface RouteSpec {
  who: keyof typeof AUDIENCES;
  summary: string;
  query?: TObject;
  headers?: Record<string, string>;
  body?: TSchema;
  /** The media type of a body that the handler reads for itself, after the caller is known. */
  rawBody?: string;
  /** 200 unless given. */
  status?: number;
  reply?: TSchema;
}

const ROUTE = Symbol('route');

/** Declares a route once: for the router, the access check, validation and OpenAPI. */
export function Route(
  method: 'GET' | 'POST' | 'PUT' | 'DELETE',
  path: string,
  spec: RouteSpec,
): MethodDecorator {
  return applyDecorators(
    RequestMapping({ method: RequestMethod[method], path }),
    HttpCode(spec.status ?? 200),
    RouteConfig({ rawBody: Boolean(spec.rawBody) }),
    SetMetadata(ROUTE, spec),
    ...describeRoute(path, spec, AUDIENCES[spec.who]),
  );
}

export function specOf(context: ExecutionContext): RouteSpec | undefined {
  return Reflect.getMetadata(ROUTE, context.getHandler());
}
