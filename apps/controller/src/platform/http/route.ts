import {
  applyDecorators,
  type ExecutionContext,
  HttpCode,
  RequestMapping,
  RequestMethod,
} from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import type { FastifyRequest } from 'fastify';
import { describeRoute, type RouteSpec } from './openapi.js';
import type { Permission } from './permissions.js';

type Method = 'GET' | 'POST' | 'PUT' | 'DELETE';

/**
 * Declares a route once: for the router, the access check, validation and OpenAPI.
 * In the path, a leading `W` stands for `/v1/workspaces/:workspace`.
 */
export function Route(
  route: `${Method} ${string}`,
  permission: Permission | 'public',
  details: Omit<RouteSpec, 'permission'>,
): MethodDecorator {
  const [method, path] = route.replace(' W/', ' /v1/workspaces/:workspace/').split(' ') as [Method, string];
  const spec = { ...details, permission };
  return applyDecorators(
    RequestMapping({ method: RequestMethod[method], path }),
    HttpCode(spec.status ?? 200),
    RouteConfig({ spec }),
    describeRoute(path, spec),
  );
}

export type RoutedRequest = FastifyRequest<{ Params: Record<string, string | undefined> }>;

export const requestOf = (context: ExecutionContext): RoutedRequest => context.switchToHttp().getRequest();

export const specOf = ({ routeOptions }: FastifyRequest): RouteSpec | undefined =>
  (routeOptions.config as { spec?: RouteSpec }).spec;
