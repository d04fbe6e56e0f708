import { setTimeout as sleep } from 'node:timers/promises';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { LIMITS } from '@tokenward/contracts';
import { Database, migrate } from '@tokenward/database';
import { type QueueBackend, Queues, redisBackend } from '@tokenward/queue';
import {
  createApp,
  createLog,
  type Env,
  internalGuard,
  listen,
  type Log,
  type RunningApp,
  serveMetrics,
  startTracing,
  type Tracing,
} from '@tokenward/service';
import type { PrivateGrantKey } from '@tokenward/signing';
import * as api from './api.js';
import { Archives } from './assistants/archives.service.js';
import { Assistants } from './assistants/assistants.service.js';
import { AuditModule } from './audit/audit.module.js';
import { AccessGuard } from './identity/access.guard.js';
import { FirstOwner } from './identity/first-owner.service.js';
import { LifecycleModule } from './lifecycle/lifecycle.module.js';
import { McpModule } from './mcp/mcp.module.js';
import { NoticesModule } from './notices/notices.module.js';
import { openOAuthToOtherSites } from './oauth/cors.js';
import { OAuthModule } from './oauth/oauth.module.js';
import { Attempts } from './operations/attempts.service.js';
import { Metrics } from './operations/metrics.service.js';
import { TeamController } from './operations/team.controller.js';
import { Health } from './platform/health.service.js';
import { serveOpenApi } from './platform/http/openapi.js';
import { listenOnLocalhost } from './platform/http/localhost.js';
import { configureServer } from './platform/http/server.js';
import { ShapeGuard } from './platform/http/shape.guard.js';
import { PlatformModule } from './platform/platform.module.js';
import { Settings } from './platform/settings.js';

export { signingKey } from './platform/settings.js';

/** Beside other Controllers and a busy Team, the queues may never be empty. */
const CATCH_UP = { ms: 3_000, pollMs: 25 };

export interface RunningController extends RunningApp {
  internalUrl: string;
  /** Set while nobody has an account. */
  setupUrl: string | undefined;
}

/** What the other apps in the same process share with it. The database stays open afterwards. */
interface Shared {
  queues?: QueueBackend;
  db?: Database;
  grantKey?: PrivateGrantKey;
}

export async function startController(env: Env, shared: Shared = {}): Promise<RunningController> {
  const settings = new Settings(env, shared.grantKey);
  const log = createLog('controller', env);
  const tracing = await startTracing('controller', env, log);
  await migrate(settings.databaseUrl.reveal());
  const queues = new Queues(
    shared.queues ?? (await redisBackend(...env.redis())),
    settings.teamSecret,
    (err) => log.error({ err }, 'Queue error.'),
  );

  const db = shared.db ?? new Database(settings.databaseUrl.reveal());
  const imports = [
    PlatformModule.with(settings, log, queues, db),
    AuditModule,
    NoticesModule,
    LifecycleModule,
    McpModule,
    OAuthModule,
  ];
  const app: NestFastifyApplication = await createApp({ imports }, log, {
    tracing,
    trustProxy: settings.trustedProxies,
    // Enough for the largest package at 4 Mbit/s.
    requestTimeout: 300_000,
    explain: (error) => app.get(Health).explain(error),
  });
  app.useGlobalGuards(app.get(AccessGuard), new ShapeGuard());
  await configureServer(app);
  openOAuthToOtherSites(app.getHttpAdapter().getInstance());
  serveOpenApi(app, api);
  await listenOnLocalhost(app, settings.address);

  const internal = await createInternalApp(app, settings, log, tracing);
  const internalUrl = await listen(internal, settings.internalAddress);
  const setupUrl = await app.get(FirstOwner).ensure();
  log.info({ url: settings.publicUrl }, 'The Controller is up.');
  return {
    url: settings.publicUrl,
    internalUrl,
    setupUrl,
    async close() {
      log.info('The Controller is stopping.');
      await catchUp(queues).catch((err: Error) =>
        log.warn({ err }, 'The queues could not be read before stopping.'),
      );
      await internal.close();
      await app.close();
      if (!shared.db) await db.$disconnect();
      await tracing?.close();
    },
  };
}

/** Team's API and the metrics have a port of their own, and borrow the public app's services. */
async function createInternalApp(
  app: NestFastifyApplication,
  settings: Settings,
  log: Log,
  tracing?: Tracing,
) {
  const providers = [Settings, Archives, Assistants, Attempts].map((provide) => ({
    provide,
    useValue: app.get<unknown>(provide),
  }));
  const internal = await createApp({ controllers: [TeamController], providers }, log, {
    tracing,
    // A whole record, in base64.
    bodyLimit: 2 * LIMITS.recordBytes,
    // A result's map may have any key. It is only ever read as data.
    onProtoPoisoning: 'ignore',
    onConstructorPoisoning: 'ignore',
    explain: (error) => app.get(Health).explain(error),
  });
  serveMetrics(internal, () => app.get(Metrics).measure());
  return internal.useGlobalGuards(internalGuard({ team: settings.teamSecret }));
}

/** Takes in what a Team that has just stopped left in the queues. What remains keeps until the next start. */
async function catchUp(queues: Queues): Promise<void> {
  const deadline = Date.now() + CATCH_UP.ms;
  while (Date.now() < deadline && (await queues.depth('results')) + (await queues.depth('audit')) > 0)
    await sleep(CATCH_UP.pollMs);
}
