import { LiveCatalog, loadCatalog } from '@tokenward/catalog';
import { type BrokerApiForTeam, LIMITS } from '@tokenward/contracts';
import { Database, outageOf, OUTAGES } from '@tokenward/database';
import { GuardedClient } from '@tokenward/egress';
import {
  createApp,
  createLog,
  internalGuard,
  type Env,
  HealthController,
  listen,
  Problem,
  problemOf,
  type DirectRoutes,
  type RunningApp,
  serveMetrics,
  startTracing,
} from '@tokenward/service';
import { Background } from './background.js';
import { ClientsController } from './clients/clients.controller.js';
import { Clients } from './clients/clients.js';
import { Providers } from './clients/providers.js';
import { RegisteredClients } from './clients/registered-clients.js';
import { ConnectionsController } from './connections/connections.controller.js';
import { Connections } from './connections/connections.js';
import { PastedTokens } from './connections/pasted-tokens.js';
import { ConsentsController } from './consents/consents.controller.js';
import { Consents } from './consents/consents.js';
import { Grants } from './grants/grants.js';
import { OAuth } from './oauth/oauth.js';
import { ProvidersController } from './providers/providers.controller.js';
import { StoredProviders } from './providers/stored-providers.js';
import { ListingsController } from './probes/listings.controller.js';
import { Prober } from './probes/prober.js';
import { Revocations } from './revocations/revocations.js';
import { readSettings } from './settings.js';
import { StoredInputsController } from './stored-inputs/stored-inputs.controller.js';
import { StoredInputs } from './stored-inputs/stored-inputs.js';
import { Checks } from './tokens/checks.js';
import { Refresher } from './tokens/refresher.js';
import { TokensController } from './tokens/tokens.controller.js';
import { Tokens } from './tokens/tokens.js';
import { TotpController } from './totp/totp.controller.js';
import { Totp } from './totp/totp.js';
import { keyIdsInUse } from './vault/rotation.js';
import { type PublicGrantKey, Vault } from '@tokenward/signing';

/** A provider's JSON, escaped once more. */
const BODY_BYTES = 3 * LIMITS.providerBytes;
const SWEEP_MS = 2_000;
const TIDY_MS = 60_000;

export interface RunningBroker extends RunningApp {
  /** For a Team in the same process. */
  forTeam: DirectRoutes<BrokerApiForTeam>;
}

/** What the other apps in the same process share with it. The database stays open afterwards. */
interface Shared {
  db?: Database;
  grantKey?: PublicGrantKey;
}

/** Starts the broker on a database that is already migrated. */
export async function startBroker(env: Env, shared: Shared = {}): Promise<RunningBroker> {
  const settings = readSettings(env);
  const log = createLog('oauth-broker', env);
  const tracing = await startTracing('oauth-broker', env, log);
  const catalog = loadCatalog(
    env.optional('TOKENWARD_PROVIDERS_DIR'),
    env.optional('TOKENWARD_PRIVATE_HOSTS'),
  );
  const live = new LiveCatalog(catalog);
  const http = new GuardedClient({ proxy: settings.proxy, privateHosts: catalog.privateHosts });
  const db = shared.db ?? new Database(settings.databaseUrl.reveal());
  const disconnect = () => Promise.all([http.close(), shared.db ? undefined : db.$disconnect()]);

  try {
    await checkDatabase(db);
    const unknown_keys = (await keyIdsInUse(db)).filter((id) => !settings.vault.knows(id));
    if (unknown_keys.length > 0)
      log.error(
        { unknown_keys },
        'Some values need a vault key that is not set. Give it as TOKENWARD_VAULT_PREVIOUS_KEY.',
      );
    const app = await createApp(
      {
        controllers: [
          HealthController,
          ProvidersController,
          ListingsController,
          ClientsController,
          ConsentsController,
          ConnectionsController,
          TokensController,
          StoredInputsController,
          TotpController,
        ],
        providers: [
          { provide: Database, useValue: db },
          { provide: Vault, useValue: settings.vault },
          { provide: LiveCatalog, useValue: live },
          { provide: Providers, useValue: new Providers(live) },
          StoredProviders,
          { provide: Grants, useValue: new Grants(shared.grantKey ?? settings.grantKey) },
          { provide: OAuth, useValue: new OAuth(http) },
          { provide: Prober, useValue: new Prober(http) },
          Background,
          { provide: GuardedClient, useValue: http },
          RegisteredClients,
          Clients,
          Consents,
          Connections,
          PastedTokens,
          Revocations,
          Refresher,
          Checks,
          Tokens,
          StoredInputs,
          Totp,
        ],
      },
      log,
      { bodyLimit: BODY_BYTES, explain, tracing },
    );
    app.useGlobalGuards(internalGuard({ team: settings.teamSecret, controller: settings.controllerSecret }));
    const stored = app.get(StoredProviders);
    await stored.refresh();
    // Another broker may just have stored a provider. Team's calls are too many for this, and rely on the sweep.
    app.useGlobalGuards({
      async canActivate(context) {
        if (context.switchToHttp().getRequest<{ url: string }>().url.startsWith('/controller/'))
          await stored.refresh();
        return true;
      },
    });
    serveMetrics(app);
    const url = await listen(app, settings.address);
    const background = app.get(Background);
    background.every(SWEEP_MS, (stopping) => app.get(Revocations).sweepAll(stopping));
    background.every(SWEEP_MS, () => app.get(Checks).checkIdle());
    background.every(SWEEP_MS, () => stored.refresh());
    background.every(TIDY_MS, () => app.get(Clients).forgetRetired());
    background.every(TIDY_MS, () => app.get(RegisteredClients).forgetUnused());
    log.info({ vault_key: settings.vault.keyId }, 'The OAuth broker is up.');
    const tokens = app.get(Tokens);
    return {
      url,
      forTeam: {
        '/team/token': (body) =>
          tokens.release(body).catch((error) => Promise.reject(problemOf(error, log, explain))),
      },
      async close() {
        await app.close();
        await Promise.all([disconnect(), tracing?.close()]);
      },
    };
  } catch (error) {
    await disconnect();
    throw error;
  }
}

function explain(error: unknown): Problem | undefined {
  const outage = outageOf(error);
  return outage && new Problem('unavailable', OUTAGES[outage]);
}

/** A database that is missing or not migrated stops the start, not the first call. */
async function checkDatabase(db: Database): Promise<void> {
  await db.oAuthClient.count().catch((cause: Error) => {
    // Prisma's reason is the last line of its message.
    const reason = cause.message.trimEnd().split('\n').at(-1);
    throw new Error(`The database cannot be used: ${reason}`, { cause });
  });
}
