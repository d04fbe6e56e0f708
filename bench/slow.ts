import { setTimeout as sleep } from 'node:timers/promises';
import { type Call, loadFor, memoryMb, rounded } from './measure.js';
import type { Rig } from './rig.js';

const PROVIDER_MS = 2_000;
const CALLERS = 200;
const RUN_MS = 30_000;
const TARGET = { perSecond: 80, mb: 1_500 };

async function underLoad(rig: Rig, call: Call) {
  // So that no process is left from the last load.
  await rig.world.platform.restart();
  const weigh = () => memoryMb(Object.values(rig.parts()).flat());
  let peak = 0;
  const weighing = setInterval(() => (peak = Math.max(peak, weigh())), 2_000);
  const { perSecond, p50 } = await loadFor(call, RUN_MS, CALLERS).finally(() => clearInterval(weighing));
  const Met = perSecond >= TARGET.perSecond && peak < TARGET.mb;
  return { 'Calls/s': rounded(perSecond), 'p50 ms': Math.round(p50), 'Peak MB': peak, Met };
}

export async function benchSlow(rigs: Rig[]): Promise<void> {
  const rows: Record<string, object> = {};
  for (const rig of rigs)
    await rig.world.intercepting(
      { host: 'api.cloudflare.com' },
      (_, next) => sleep(PROVIDER_MS).then(next),
      async () => {
        rows[`${rig.mode}, TypeScript`] = await underLoad(rig, () => rig.overMcp());
        rows[`${rig.mode}, imported`] = await underLoad(rig, () => rig.overMcp('zones-imported'));
        rows[`${rig.mode}, Python`] = await underLoad(rig, () => rig.overMcp('zones-python'));
      },
    );
  console.log(
    `\n${CALLERS} callers of one key for ${RUN_MS / 1000} s from a fresh start, with replies that take ${PROVIDER_MS / 1000} s.` +
      ` Memory is the PSS of all parts. Target: ${TARGET.perSecond} calls/s in under ${TARGET.mb} MB.`,
  );
  console.table(rows);
}
