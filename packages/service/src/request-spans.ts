import type { FastifyInstance, FastifyRequest } from 'fastify';
import { inTrace, type Tracing } from './tracing.js';

const UNTRACED = /^\/(healthz|readyz|metrics|assets\/.*)$/;

/** The code of the problem document that a request was answered with. */
export const problemCodes = new WeakMap<FastifyRequest, string>();

/** MCP has a place of its own for it. */
interface McpMessage {
  params?: { _meta?: { traceparent?: unknown } };
}

/** Gives each request a span, named by its route's template. It begins once the body has been read. */
export function traceRequests(fastify: FastifyInstance, tracing: Tracing): void {
  fastify.addHook('preHandler', (request, { raw: response }, next) => {
    const { method, headers, body, routeOptions } = request;
    const route = routeOptions.url;
    if (!route || UNTRACED.test(route)) return next();
    const ofMessage = route === '/mcp' ? (body as McpMessage | null)?.params?._meta?.traceparent : undefined;
    const span = tracing.start('SERVER', `${method} ${route}`, ofMessage ?? headers.traceparent);
    response.once('close', () =>
      span.end(
        {
          'http.request.method': method,
          'http.route': route,
          'http.response.status_code': response.headersSent ? response.statusCode : undefined,
          'error.type': problemCodes.get(request),
        },
        response.statusCode >= 500,
      ),
    );
    inTrace(span.traceparent, next);
  });
}
