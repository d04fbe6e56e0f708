import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { signingKey, startController } from '@tokenward/controller';
import { Database, migrate } from '@tokenward/database';
import { startEmbeddedDatabase } from '@tokenward/embedded-database';
import { startBroker } from '@tokenward/oauth-broker';
import { inProcessBackend } from '@tokenward/queue';
import { Env, untilStopped } from '@tokenward/service';
import { probePython, startTeam } from '@tokenward/team';
import { tell } from '../terminal.js';
import { dataFolder, keepOutOfGit } from './data-folder.js';
import { withKeys } from './keys.js';

const EARLIER_DATA =
  'This installation is new. If you used Tokenward 0.1, its data is in `.tokenward`, where you ran it: see CHANGELOG.md.';

export interface UpOptions {
  data?: string;
  port?: number;
  unconfinedPython?: boolean;
}

/** Runs the three apps in this process. */
export async function up(options: UpOptions): Promise<never> {
  const stopped = untilStopped();
  const started: { close(): Promise<void> }[] = [];
  const track = <T extends (typeof started)[number]>(part: T): T => (started.push(part), part);

  const data = dataFolder(options.data);
  const variables = settingsFor({ ...options, data });
  keepOutOfGit(data);
  const env = new Env(variables);
  const onServers = Boolean(env.optionalSecret('DATABASE_URL'));
  if (onServers !== Boolean(env.optionalSecret('REDIS_URL')))
    throw new Error('Set both DATABASE_URL and REDIS_URL, or neither.');

  // Other processes do most of this, beside the rest of the start.
  const probe = probePython(env);
  // A wrong setting is reported when Team starts.
  probe.catch(() => undefined);
  try {
    const queues = onServers ? undefined : inProcessBackend();
    if (!onServers) {
      const folder = join(data, 'database');
      tell(
        existsSync(folder)
          ? 'Opening the database…'
          : 'Making the database, which takes a while the first time…',
      );
      variables.DATABASE_URL = track(await startEmbeddedDatabase(folder)).url;
    }
    tell("Bringing the database's tables up to date…");
    await migrate(env.databaseUrl().reveal());
    // Each client takes 20 MB. With the embedded database's one session, a second pool would gain nothing.
    const db = onServers ? undefined : new Database(env.databaseUrl().reveal());
    if (db) track({ close: () => db.$disconnect() });
    tell('Starting the vault, the API and the console…');
    // All three get the key that signs, which knows its own grants without checking them.
    const grantKey = signingKey(env);
    const broker = track(await startBroker(env, { db, grantKey }));
    variables.TOKENWARD_BROKER_URL = broker.url;
    const controller = track(await startController(env, { queues, db, grantKey }));
    variables.TOKENWARD_DOOR_URL = controller.internalUrl;
    tell('Starting the sandboxes…');
    const { python } = track(
      await startTeam(env, { queues, grantKey, broker: broker.forTeam, python: probe }),
    );

    const lines = [
      `Tokenward is up at ${controller.url}`,
      `  Data:    ${onServers ? 'PostgreSQL and Redis, with the keys' : 'embedded,'} in ${resolve(data)}`,
      `  Python:  ${python.available ? `${python.version}, ${python.confined ? 'confined' : 'UNCONFINED'}` : python.reason}`,
      `  Metrics: ${controller.internalUrl}/metrics`,
      ...(controller.setupUrl && !options.data ? ['', EARLIER_DATA] : []),
      ...(controller.setupUrl ? ['', `Make the first account at ${controller.setupUrl}`] : []),
    ];
    tell(...lines);
    await stopped;
  } finally {
    // Team goes first: an attempt in hand needs the other two to get its token, claim and be journaled.
    for (const part of started.toReversed()) await part.close();
  }
  process.exit(0);
}

function settingsFor({ data, port, unconfinedPython }: UpOptions & { data: string }): NodeJS.ProcessEnv {
  return {
    TOKENWARD_LOG_LEVEL: 'warn',
    ...withKeys(data),
    ...(port && { TOKENWARD_PORT: String(port) }),
    ...(unconfinedPython && { TOKENWARD_UNCONFINED_PYTHON: '1' }),
    TOKENWARD_HOST: '127.0.0.1',
    TOKENWARD_DOOR_PORT: process.env.TOKENWARD_DOOR_PORT || '0',
    TOKENWARD_BROKER_PORT: '0',
    TOKENWARD_TEAM_PORT: '0',
  };
}
