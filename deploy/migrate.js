// Runs as the database's owner, which no app does: applies the migrations, and gives each app a role of its own.
import { migrate, setUpRoles } from '@tokenward/database';
import { Env } from '@tokenward/service';

const env = new Env(process.env);
const url = env.databaseUrl().reveal();
const applied = await migrate(url);
await setUpRoles(url, {
  controller: env.secret('CONTROLLER_DATABASE_PASSWORD').reveal(),
  broker: env.secret('BROKER_DATABASE_PASSWORD').reveal(),
});
console.error(applied.length > 0 ? `Applied ${applied.join(', ')}.` : 'The database is up to date.');
