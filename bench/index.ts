// npm run bench [-- speed|plans|libraries|scale|company|check|import|start ...]. It starts a PostgreSQL and a Redis of its own, and needs Linux.
import { type OwnServers, startServers } from '../tests/support/own-servers.js';
import { benchCheck } from './check.js';

const ON_RIG = ['speed', 'plans', 'libraries', 'scale'];
const chosen = (name: string): boolean => process.argv.length === 2 || process.argv.includes(name);

async function benchOnRig(servers: OwnServers): Promise<void> {
  const rig = await (await import('./rig.js')).startRig(servers);
  try {
    if (chosen('speed')) await (await import('./speed.js')).benchSpeed(rig);
    if (chosen('plans')) await (await import('./plans.js')).benchPlans(rig);
    if (chosen('libraries')) await (await import('./libraries.js')).benchLibraries(rig);
    if (chosen('scale')) await (await import('./scale.js')).benchScale(rig);
  } finally {
    await rig.close();
  }
}

if (chosen('check')) benchCheck();
if (chosen('import')) (await import('./import.js')).benchImport();
if (chosen('start')) await (await import('./start.js')).benchStart();
if ([...ON_RIG, 'company'].some(chosen)) {
  const servers = await startServers();
  try {
    // The tests' support reads these when it is imported.
    Object.assign(process.env, servers.env);
    if (ON_RIG.some(chosen)) await benchOnRig(servers);
    if (chosen('company')) await (await import('./company.js')).benchCompany();
  } finally {
    await servers.close();
  }
}
