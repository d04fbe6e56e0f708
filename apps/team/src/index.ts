import { LiveCatalog, loadCatalog } from '@tokenward/catalog';
import type { BrokerApiForTeam } from '@tokenward/contracts';
import { type QueueBackend, Queues, redisBackend } from '@tokenward/queue';
import { type RuntimeStatus, Sandbox } from '@tokenward/sandbox';
import {
  createApp,
  createLog,
  type DirectRoutes,
  type Env,
  HealthController,
  listen,
  type RunningApp,
  serveMetrics,
  startTracing,
  Tracing,
} from '@tokenward/service';
import type { PublicGrantKey } from '@tokenward/signing';
import { Attempts } from './attempts.js';
import { Catalogs } from './catalogs.js';
import { InternalApis } from './internal-apis.js';
import { Packages } from './packages.js';
import { sandboxSettings, Settings } from './settings.js';
import { Worker } from './worker.js';

export interface RunningTeam extends RunningApp {
  python: RuntimeStatus;
}

/** Tries Python in a sandbox of its own, so that no process stays for a language that no Assistant may use. */
export async function probePython(env: Env): Promise<RuntimeStatus> {
  const sandbox = new Sandbox({ ...sandboxSettings(env), spares: 0 });
  return sandbox.status('python').finally(() => sandbox.close());
}

/** What the other apps in the same process share with it. */
interface Shared {
  queues?: QueueBackend;
  grantKey?: PublicGrantKey;
  broker?: DirectRoutes<BrokerApiForTeam>;
  python?: Promise<RuntimeStatus>;
}

export async function startTeam(env: Env, shared: Shared = {}): Promise<RunningTeam> {
  const settings = new Settings(env, shared.grantKey);
  const log = createLog('team', env);
  const tracing = await startTracing('team', env, log);
  const queues = new Queues(
    shared.queues ?? (await redisBackend(...env.redis())),
    settings.controllerSecret,
    (err) => log.error({ err }, 'Queue error.'),
  );
  const catalog = loadCatalog(
    env.optional('TOKENWARD_PROVIDERS_DIR'),
    env.optional('TOKENWARD_PRIVATE_HOSTS'),
  );
  const sandbox = new Sandbox(settings.sandbox);
  const providers = [
    { provide: Settings, useValue: settings },
    { provide: Queues, useValue: queues },
    { provide: InternalApis, useValue: new InternalApis(settings, shared.broker) },
    { provide: Sandbox, useValue: sandbox },
    { provide: LiveCatalog, useValue: new LiveCatalog(catalog) },
    ...(tracing ? [{ provide: Tracing, useValue: tracing }] : []),
    Attempts,
    Catalogs,
    Packages,
    Worker,
  ];
  const app = await createApp({ controllers: [HealthController], providers }, log);
  serveMetrics(app);
  const url = await listen(app, settings.address);

  const python = await (shared.python ?? probePython(env));
  if (!python.available) log.info({ reason: python.reason }, 'Python Actions cannot run here.');
  else if (!python.confined)
    log.warn('Python Actions run UNCONFINED: they can read your files and use your network.');
  log.info('Team is up.');
  return {
    url,
    python,
    async close() {
      log.info('Team is stopping: it takes no new job, and finishes those in hand.');
      await app.close();
      await tracing?.close();
    },
  };
}
