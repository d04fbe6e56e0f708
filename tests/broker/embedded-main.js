import { startBroker } from '@tokenward/oauth-broker';
import { embeddedBackend } from '@tokenward/queue';
import { runAlone } from '@tokenward/service';

await runAlone(async (env) => startBroker(env, await embeddedBackend(env.databaseUrl().reveal())));
