// Holds a shared platform until the test run ends, and describes it in the file that its argument names.
import { renameSync, writeFileSync } from 'node:fs';
import { untilStopped } from '@tokenward/service';
import { startStandIn } from '@tokenward/stand-in';
import { startPlatform } from './platform.js';
import { QUEUE_LIMIT, type SharedState } from './shared-platform.js';

const stateFile = process.argv[2]!;
const stopped = untilStopped();

// Each suite starts a stand-in of its own, with these certificates and on this port.
const first = await startStandIn();
writeFileSync(`${stateFile}.pem`, first.ca);
const standIn = { certificates: first.certificates, port: Number(new URL(first.proxyUrl).port) };
const platform = await startPlatform(
  { ...first.env, NODE_EXTRA_CA_CERTS: `${stateFile}.pem`, TOKENWARD_QUEUE_LIMIT: String(QUEUE_LIMIT) },
  { onOutput: (text) => process.stdout.write(text) },
);
await first.close();

const { url, settings } = platform;
const state: SharedState = {
  pid: process.pid,
  url,
  settings,
  standIn,
  databaseUrl: await platform.databaseUrl(),
};
writeFileSync(`${stateFile}.next`, JSON.stringify(state));
renameSync(`${stateFile}.next`, stateFile);

// In case the run is killed before it can stop this.
setInterval(() => {
  try {
    process.kill(Number(process.env.TEST_RUN_PID), 0);
  } catch {
    process.emit('SIGTERM');
  }
}, 1_000);
await stopped;
await platform.close();
process.exit(0);
