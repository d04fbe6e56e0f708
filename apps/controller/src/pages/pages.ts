import { fileURLToPath } from 'node:url';
import files from '@fastify/static';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';

const ROOT = fileURLToPath(new URL('../../pages/', import.meta.url));

/** Serves the one page, which reads its own address and uses only the public API. */
export async function servePages(app: NestFastifyApplication): Promise<void> {
  await app.register(files, { root: ROOT, wildcard: false, index: false });
  for (const path of ['/', '/invitation', '/w/*']) {
    app
      .getHttpAdapter()
      .getInstance()
      .get(path, (_request, reply) => reply.sendFile('index.html'));
  }
}
