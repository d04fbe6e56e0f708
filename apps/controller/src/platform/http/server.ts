import { fileURLToPath } from 'node:url';
import helmet from '@fastify/helmet';
import files from '@fastify/static';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyReply } from 'fastify';
import { PAGES } from '../links.js';
import { leaveRawBodiesUnread } from './raw-body.js';

const CONSOLE = fileURLToPath(new URL('dist/', import.meta.resolve('@tokenward/console/package.json')));

const CONTENT_POLICY = {
  'default-src': ["'self'"],
  'img-src': ["'self'", 'data:'],
  'object-src': ["'none'"],
  'base-uri': ["'none'"],
  'form-action': ["'self'"],
  'frame-ancestors': ["'none'"],
};

/** The public port's headers and body parsing, and the console, whose pages are all one static document. */
export async function configureServer(app: NestFastifyApplication): Promise<void> {
  const contentSecurityPolicy = { useDefaults: false, directives: CONTENT_POLICY };
  await app.register(helmet, { contentSecurityPolicy, frameguard: { action: 'deny' } });
  // An asset's name holds a hash of its content.
  await app.register(files, {
    root: `${CONSOLE}assets`,
    prefix: '/assets/',
    index: false,
    immutable: true,
    maxAge: '365d',
  });

  const fastify = app.getHttpAdapter().getInstance();
  const sendConsole = (reply: FastifyReply) => reply.sendFile('index.html', CONSOLE, { cacheControl: false });
  for (const path of ['/', '/invitation', '/w/*', PAGES.consent('*'), PAGES.ssoCallback, PAGES.terminal])
    fastify.get(path, (_request, reply) => sendConsole(reply));
  fastify.addHook('onRequest', ({ routeOptions, headers }, reply, done) => {
    reply.header('cache-control', 'no-store');
    // A browser comes back from a provider with no bearer. It gets the console, which repeats the request with one.
    if (
      (routeOptions.url === PAGES.oauthCallback || routeOptions.url === PAGES.mcpCallback) &&
      headers.accept?.includes('text/html') &&
      !headers.authorization
    )
      sendConsole(reply);
    else done();
  });
  fastify.removeContentTypeParser('text/plain');
  leaveRawBodiesUnread(fastify);
}
