import { migrate } from '@tokenward/database';
import { Env } from '@tokenward/service';

const applied = await migrate(new Env(process.env).databaseUrl().reveal());
console.error(applied.length > 0 ? `Applied ${applied.join(', ')}.` : 'The database is up to date.');
