// npm run faults [-- COUNT]. It starts a PostgreSQL and a Redis of its own, because it crashes them.
import { startServers } from '../support/own-servers.js';

const servers = await startServers();
try {
  // The scenario reads these when it is imported.
  Object.assign(process.env, servers.env);
  const verdict = await (await import('./scenario.js')).runFaults(servers, Number(process.argv[2] ?? 2_000));
  console.log(JSON.stringify(verdict, null, 2));
  process.exitCode = Object.values(verdict.violations).flat().length === 0 ? 0 : 1;
} finally {
  await servers.close();
}
