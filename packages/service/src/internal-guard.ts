import type { CanActivate } from '@nestjs/common';
import type { Secret } from '@tokenward/contracts';
import { safeEqual } from '@tokenward/signing';
import type { FastifyRequest } from 'fastify';
import { Problem } from './problem.js';

/** Opens the routes under `/NAME/` to the bearer of `secrets[NAME]`, `/healthz` to anyone, and nothing else. */
export function internalGuard(secrets: Readonly<Record<string, Secret>>): CanActivate {
  return {
    canActivate(context) {
      const request = context.switchToHttp().getRequest<FastifyRequest>();
      const route = request.routeOptions.url ?? '';
      const secret = secrets[route.split('/')[1] ?? ''];
      if (route === '/healthz') return true;
      if (secret && safeEqual(request.headers.authorization ?? '', `Bearer ${secret.reveal()}`)) return true;
      throw new Problem('unauthenticated', 'This API is internal.');
    },
  };
}
