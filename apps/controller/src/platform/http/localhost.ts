import { once } from 'node:events';
import { createServer } from 'node:net';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { type Address, listen } from '@tokenward/service';

/**
 * Listens on the address, and beside 127.0.0.1 also on ::1, which a browser tries first for `localhost`. A program
 * that took the port there would be served as our origin, and could read the console's session.
 */
export async function listenOnLocalhost(app: NestFastifyApplication, address: Address): Promise<void> {
  const twin = createServer({ noDelay: true }, (socket) => app.getHttpServer().emit('connection', socket));
  const fastify = app.getHttpAdapter().getInstance();
  let closed: Promise<unknown> | undefined;
  fastify.addHook('preClose', async () => void (closed = new Promise((done) => twin.close(done))));
  fastify.addHook('onClose', async () => void (await closed));

  await listen(app, address);
  if (address.host !== '127.0.0.1') return;
  await once(twin.listen(address.port, '::1'), 'listening').catch(async (cause: NodeJS.ErrnoException) => {
    // Any other failure means that this machine has no IPv6.
    if (cause.code !== 'EADDRINUSE') return;
    await app.close();
    throw new Error(`Port ${address.port} is taken by another program.`, { cause });
  });
}
