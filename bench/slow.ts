import { setTimeout as sleep } from 'node:timers/promises';
import { type Call, loadFor, memoryMb, rounded } from './measure.js';
import type { Rig } from './rig.js';

const PROVIDER_MS = 2_000;
const CALLERS = 200;
/** Calls are counted only once the callers have spread out, and before they stop. */
const MS = { rampUp: 10_000, counted: 14_000 };
const TARGET = { perSecond: 80, mb: 1_500 };

async function underLoad(rig: Rig, call: Call) {
  // So that no process is left from the last load.
  await rig.world.platform.restart();
  const weigh = () => memoryMb(Object.values(rig.parts()).flat());
  let peak = 0;
  const weighing = setInterval(() => (peak = Math.max(peak, weigh())), 2_000);
  const [from, to] = [performance.now() + MS.rampUp, performance.now() + MS.rampUp + MS.counted];
  const ends: number[] = [];
  const noted: Call = () => call().then(() => ends.push(performance.now()));
  const { p50 } = await loadFor(noted, MS.rampUp + MS.counted, CALLERS).finally(() =>
    clearInterval(weighing),
  );
  const perSecond = ends.filter((at) => at >= from && at < to).length / (MS.counted / 1000);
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
    `\n${CALLERS} callers of one key from a fresh start, counted for ${MS.counted / 1000} s after ${MS.rampUp / 1000}, with replies that take ${PROVIDER_MS / 1000} s.` +
      ` Memory is the PSS of all parts. Target: ${TARGET.perSecond} calls/s in under ${TARGET.mb} MB.`,
  );
  console.table(rows);
}
