// npm run bench [-- speed|slow|growth|plans|libraries|scale|company|check|import|start ...].
// It starts a PostgreSQL and a Redis of its own, and needs Linux.
import { startStandIn } from '@tokenward/stand-in';
import { type OwnServers, startServers } from '../tests/support/own-servers.js';
import { benchCheck } from './check.js';

const IN_BOTH_MODES = ['speed', 'slow', 'growth'];
const ON_RIG = [...IN_BOTH_MODES, 'plans', 'libraries', 'scale'];
const chosen = (name: string): boolean => process.argv.length === 2 || process.argv.includes(name);

async function benchOnRigs(servers: OwnServers): Promise<void> {
  const [{ startRig }, { startBare }] = [await import('./rig.js'), await import('./peers.js')];
  const standIn = Object.assign(await startStandIn(), { recording: false });
  const started: { close(): Promise<void> }[] = [standIn];
  const track = <T extends (typeof started)[number]>(part: T): T => (started.push(part), part);
  try {
    const [bare, rig] = [track(await startBare(standIn)), track(await startRig(standIn, servers))];
    const rigs = IN_BOTH_MODES.some(chosen) ? [rig, track(await startRig(standIn))] : [];
    if (chosen('speed')) await (await import('./speed.js')).benchSpeed(rigs, bare, standIn);
    if (chosen('slow')) await (await import('./slow.js')).benchSlow(rigs);
    if (chosen('growth')) await (await import('./growth.js')).benchGrowth(rigs);
    if (chosen('plans')) await (await import('./plans.js')).benchPlans(rig, bare);
    if (chosen('libraries')) await (await import('./libraries.js')).benchLibraries(rig);
    if (chosen('scale')) await (await import('./scale.js')).benchScale(rig, bare);
  } finally {
    for (const part of started.toReversed()) await part.close();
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
    if (ON_RIG.some(chosen)) await benchOnRigs(servers);
    if (chosen('company')) await (await import('./company.js')).benchCompany();
  } finally {
    await servers.close();
  }
}
