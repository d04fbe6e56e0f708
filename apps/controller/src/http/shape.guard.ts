import type { CanActivate, ExecutionContext } from '@nestjs/common';
import { fits, Problem } from '@tokenward/service';
import type { FastifyRequest } from 'fastify';
import { specOf } from './route.js';
import { NAME, UUID } from './shapes.js';

/** Checks the path, query and body against the route's declaration, so that handlers can trust their types. */
export class ShapeGuard implements CanActivate {
  canActivate(context: ExecutionContext): boolean {
    const request = context.switchToHttp().getRequest<FastifyRequest<{ Params: Record<string, string> }>>();
    for (const [name, value] of Object.entries(request.params)) {
      if (!(name === 'id' ? UUID : NAME).test(value))
        throw new Problem('not_found', 'There is nothing by that name.');
    }
    const spec = specOf(context);
    if (spec?.query) fits(spec.query, 'query').transform(request.query, { type: 'query' });
    if (spec?.body) fits(spec.body).transform(request.body, { type: 'body' });
    return true;
  }
}
