import { fileURLToPath } from 'node:url';
import files from '@fastify/static';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';

const ROOT = new URL('dist/', import.meta.resolve('@tokenward/console/package.json'));

/** Serves the console's static files. Every page is the same document, which uses only the public API. */
export async function serveConsole(app: NestFastifyApplication): Promise<void> {
  const root = fileURLToPath(ROOT);
  // An asset's name holds a hash of its content.
  await app.register(files, {
    root: `${root}assets`,
    prefix: '/assets/',
    index: false,
    immutable: true,
    maxAge: '365d',
  });
  for (const path of ['/', '/invitation', '/w/*']) {
    app
      .getHttpAdapter()
      .getInstance()
      .get(path, (_request, reply) => reply.sendFile('index.html', root, { cacheControl: false }));
  }
}
