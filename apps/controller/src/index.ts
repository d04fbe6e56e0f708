import cookie from '@fastify/cookie';
import helmet from '@fastify/helmet';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { migrate } from '@tokenward/database';
import { type QueueBackend, Queues, redisBackend } from '@tokenward/queue';
import {
  createApp,
  createLog,
  doorGuard,
  type Env,
  listen,
  type RunningApp,
  serveMetrics,
} from '@tokenward/service';
import { Background } from './background.js';
import { AccessGuard } from './http/access.guard.js';
import { serveOpenApi } from './http/openapi.js';
import { leaveRawBodiesUnread } from './http/raw-body.js';
import { ShapeGuard } from './http/shape.guard.js';
import { doorModule, publicModule } from './modules.js';
import { serveConsole } from './http/console.js';
import { FirstOwner } from './people/first-owner.js';
import { Settings } from './settings.js';
import { Gauges } from './upkeep/telemetry.js';

export type * from './api.js';
export { recoverAccount } from './people/recovery.js';
export { afterRestore } from './upkeep/after-restore.js';

export interface RunningController extends RunningApp {
  doorUrl: string;
  /** Set while nobody has an account. */
  setupUrl: string | undefined;
}

export async function startController(env: Env, backend?: QueueBackend): Promise<RunningController> {
  const settings = new Settings(env);
  const log = createLog('controller', env);
  const queues = new Queues(backend ?? redisBackend(...env.redis()), (err) =>
    log.error({ err }, 'Queue error.'),
  );
  await migrate(settings.databaseUrl.reveal());

  const app = await createApp(publicModule(settings, queues), log, { trustProxy: settings.trustedProxies });
  await configure(app);
  const door = await createApp(doorModule(app), log);
  door.useGlobalGuards(doorGuard({ team: settings.teamSecret }));
  serveMetrics(door, () => app.get(Gauges).measure());

  await listen(app, settings.address);
  const doorUrl = await listen(door, settings.doorAddress);
  const setupUrl = await app.get(FirstOwner).ensure();
  log.info({ url: settings.publicUrl }, 'The Controller is up.');
  return {
    url: settings.publicUrl,
    doorUrl,
    setupUrl,
    async close() {
      log.info('The Controller is stopping.');
      await app.get(Background).catchUp();
      await door.close();
      await app.close();
    },
  };
}

async function configure(app: NestFastifyApplication): Promise<void> {
  app.useGlobalGuards(app.get(AccessGuard), new ShapeGuard());
  await app.register(cookie);
  await app.register(helmet, {
    contentSecurityPolicy: {
      useDefaults: false,
      directives: {
        'default-src': ["'self'"],
        'img-src': ["'self'", 'data:'],
        'object-src': ["'none'"],
        'base-uri': ["'none'"],
        'form-action': ["'self'"],
        'frame-ancestors': ["'none'"],
      },
    },
    frameguard: { action: 'deny' },
  });
  const fastify = app.getHttpAdapter().getInstance();
  fastify.removeContentTypeParser('text/plain');
  fastify.addHook('onRequest', (_request, reply, done) => {
    reply.header('cache-control', 'no-store');
    done();
  });
  leaveRawBodiesUnread(fastify);
  serveOpenApi(app);
  await serveConsole(app);
}
