import type { FastifyInstance } from 'fastify';
import { RESOURCE_METADATA } from '../platform/links.js';
import { ENDPOINTS, SERVER_METADATA } from './metadata.js';

const OPEN: string[] = [
  RESOURCE_METADATA,
  `${RESOURCE_METADATA}/mcp`,
  SERVER_METADATA,
  ENDPOINTS.registration,
  ENDPOINTS.token,
  ENDPOINTS.revocation,
];

/** Some clients sign in from a page of their own. These routes trust nothing that a browser adds by itself. */
export function openOAuthToOtherSites(fastify: FastifyInstance): void {
  const allowed = { 'access-control-allow-headers': 'authorization, content-type, mcp-protocol-version' };
  for (const path of OPEN)
    fastify.options(path, (_request, reply) => reply.status(204).headers(allowed).send());
  fastify.addHook('onRequest', ({ routeOptions }, reply, done) => {
    if (OPEN.includes(routeOptions.url ?? '')) reply.header('access-control-allow-origin', '*');
    done();
  });
}
