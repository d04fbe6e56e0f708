// The run: traffic, one fault after another, time to settle, and the verdict.
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import type { Evidence } from './evidence.js';
import { type Fault, faultsOf } from './faults.js';
import { figuresOf } from './figures.js';
import type { Options } from './options.js';
import { PLANTS } from './plants.js';
import { Receiver } from './receiver.js';
import { readRecords } from './records.js';
import type { Stage } from './stage.js';
import { drawTasks, type Kind, type Task } from './tasks.js';
import { Traffic, type Visitor } from './traffic.js';
import { judge } from './verdict.js';
import { within } from './waiting.js';

const STRUCK_KINDS: Kind[] = ['plan that a rule allows', 'plan that a person approves'];
const STRUCK_PLANS: Task[] = [...STRUCK_KINDS, ...STRUCK_KINDS].flatMap((kind) =>
  [true, false].map((personal) => ({ kind, personal, losesReply: false })),
);
const SECONDS = { toCatch: 90, toRecover: 60, toServeMeanwhile: 20, toSettle: 180 };
const SHOWN_OF_A_KIND = 10;

export async function play(stage: Stage, options: Options) {
  const { mode, count, seed } = options;
  const plant = Object.entries(PLANTS).find(([kind]) => kind === options.plant)?.[1];
  if (options.plant && !plant) throw new Error(`--plant takes one of: ${Object.keys(PLANTS).join(', ')}.`);
  const chosen = choose(faultsOf(stage), options.faults ?? (plant && (plant.faults ?? ['none'])), seed);
  const faults = chosen.filter(({ whyNot }) => !whyNot);
  const skipped = Object.fromEntries(chosen.flatMap(({ name, whyNot }) => (whyNot ? [[name, whyNot]] : [])));
  console.error(`${mode}: ${count} tasks and ${faults.length} faults, with the seed ${seed}`);
  for (const [name, why] of Object.entries(skipped)) console.error(`SKIPPED ${name}: ${why}`);

  await stage.start();
  const scenario = new Scenario(stage);
  const visitors = await scenario.prepare(faults.length);
  if (plant?.before) await stage.world.sql(plant.before);
  const tasks = drawTasks(count, seed);
  const share = Math.floor(count / (faults.length + 1));
  for (const fault of faults) await scenario.suffer(fault, tasks.splice(0, share), visitors.pop()!);
  await scenario.settle(tasks);
  if (plant?.after) await stage.world.sql(plant.after);

  const evidence = await scenario.evidence();
  const found = Object.entries(judge(evidence));
  return {
    ...{ mode, seed, faults: faults.map(({ name }) => name), skipped },
    figures: { ...figuresOf(evidence), ...scenario.figures() },
    violations: Object.fromEntries(found.map(([kind, all]) => [kind, firstOf(all)])),
    ...(found.length > 0 && !plant && { evidence: keep(evidence, stage) }),
  };
}

/** In an order that the seed decides. */
function choose(all: Fault[], wanted: string[] | undefined, seed: number) {
  const faults = all.filter(({ name }) => wanted?.some((part) => name.includes(part)) ?? true);
  if (faults.length === 0 && wanted?.[0] !== 'none')
    throw new Error(`--fault takes none, or a part of one of: ${all.map(({ name }) => name).join(', ')}.`);
  return fc.sample(fc.shuffledSubarray(faults, { minLength: faults.length }), { numRuns: 1, seed })[0]!;
}

const firstOf = (all: string[]) =>
  all.length > SHOWN_OF_A_KIND
    ? [...all.slice(0, SHOWN_OF_A_KIND), `and ${all.length - SHOWN_OF_A_KIND} more`]
    : all;

function keep(evidence: Evidence, stage: Stage) {
  const folder = mkdtempSync(join(tmpdir(), 'tokenward-evidence-'));
  writeFileSync(join(folder, 'evidence.json'), JSON.stringify(evidence));
  writeFileSync(join(folder, 'apps.log'), stage.world.platform.logs());
  return folder;
}

class Scenario {
  private readonly traffic: Traffic;
  private readonly receiver = new Receiver();
  private readonly deaths: number[] = [];
  private readonly stalls: string[] = [];
  private readonly began = Date.now();
  private plansStruck = 0;
  private checker!: Visitor;

  constructor(private readonly stage: Stage) {
    this.traffic = new Traffic(stage);
  }

  /** Gives a visitor for each fault. A refresh that is struck holds up its account, so each has another. */
  async prepare(faults: number) {
    await this.traffic.start();
    this.checker = await this.traffic.newVisitor();
    const visitors = [];
    while (visitors.length < faults) visitors.push(await this.traffic.newVisitor());
    await this.receiver.subscribe(this.stage.world);
    return visitors;
  }

  /** Half of the tasks come before the fault, and the rest while it lasts. */
  async suffer(fault: Fault, tasks: Task[], visitor: Visitor) {
    const { traffic } = this;
    traffic.add(tasks.splice(0, tasks.length / 2));
    await within(Infinity, () => traffic.backlog === 0);
    traffic.office.calmSince = Infinity;
    const { visit } = await this.strikeInFlight(fault, visitor);
    for (let left = fault.seconds * 4; left > 0; left--) {
      traffic.add(tasks.splice(0, Math.ceil(tasks.length / left)));
      await sleep(250);
    }
    const isFelt = async () =>
      (await fault.isFelt?.()) !== false || void traffic.add(STRUCK_PLANS.slice(0, 1));
    if (!(await within(SECONDS.toCatch, isFelt, 500))) throw new Error(`Nothing noticed: ${fault.name}.`);
    if (fault.leavesCopy) await this.expectService(SECONDS.toServeMeanwhile, `during: ${fault.name}`);
    await fault.mend?.();
    traffic.office.calmSince = Date.now();
    await this.expectService(SECONDS.toRecover, `after: ${fault.name}`);
    // Or the next fault could kill a broker that is still storing this refresh.
    if (!fault.killsBroker) await visit;
    this.say(fault.name);
  }

  /** Strikes when the provider has spent a refresh token, and plans are half applied. Its replies come just after. */
  private async strikeInFlight(fault: Fault, visitor: Visitor) {
    const { provider } = this.traffic.office;
    await fault.aim?.();
    const refresh = provider.holdRefresh(visitor.account);
    const visit = visitor.read();
    if (!(await within(SECONDS.toCatch, refresh.isHeld)))
      throw new Error(`No refresh came for: ${fault.name}.`);
    const plans = provider.holdPlans();
    this.traffic.add(STRUCK_PLANS);
    if (!(await within(SECONDS.toCatch, plans.count))) throw new Error(`No plan came for: ${fault.name}.`);
    await within(1, () => plans.count() >= STRUCK_PLANS.length / 2);
    this.plansStruck += plans.count();
    // One of them is struck between two writes, or in a claim.
    if (plans.count() > 1) await sleep(5, plans.releaseOne());

    if (fault.killsBroker) this.deaths.push(Date.now());
    await fault.strike();
    plans.release();
    refresh.release();
    return { visit };
  }

  /** A read succeeds, and the audit log, which has to append first, can be read. */
  private async expectService(seconds: number, when: string) {
    const { stage } = this;
    let hasRead = false;
    void this.checker.read().then(({ done }) => (hasRead = done));
    const showsLog = async () =>
      (await stage.ask(stage.world.owner, 'GET', 'W/audit?order=newest&limit=1'))?.status === 200;
    const [reads, logs] = await Promise.all([within(seconds, () => hasRead), within(seconds, showsLog, 250)]);
    if (!reads) this.stalls.push(`no read succeeded ${when}`);
    if (!logs) this.stalls.push(`the audit log could not be read ${when}`);
  }

  async settle(tasks: Task[]) {
    const { traffic, stage, receiver } = this;
    traffic.add(tasks);
    await traffic.drain();
    await traffic.refreshEveryAccount();
    await this.emptied(`operations WHERE status IN ('queued', 'running', 'waiting')`);
    traffic.close();
    this.say('the operations have ended');

    const fed = () => receiver.notices.findLast(({ type }) => type === 'audit')?.sequence ?? 0;
    const before = fed();
    // Gives the feed something new, in case it had caught up.
    await stage.world.owner.newKey();
    if (!(await within(SECONDS.toSettle, () => fed() > before, 250)))
      this.stalls.push('the audit feed stands still');
    await this.emptied('outbox');
    await this.emptied('deliveries');
    this.say('the notices have gone out');
  }

  /** Waits for as long as they become fewer. The verdict names what is left. */
  private async emptied(rows: string) {
    const count = async () =>
      (await this.stage.world.sql(`SELECT count(*)::int AS rows FROM ${rows}`))[0].rows;
    let left = await count();
    while (left > 0 && (await within(SECONDS.toSettle, async () => (await sleep(500).then(count)) < left)))
      left = await count();
  }

  async evidence(): Promise<Evidence> {
    const { provider, errands, approvals } = this.traffic.office;
    return {
      ...(await readRecords(this.stage.world)),
      ...{ calls: provider.calls, connections: provider.connections, errands, approvals },
      notices: this.receiver.notices,
      deaths: this.deaths,
      stalls: [...this.stalls, ...this.stage.crashes],
    };
  }

  figures() {
    return {
      'webhooks failed on purpose': this.receiver.failures,
      'plans struck while half applied': this.plansStruck,
      seconds: this.seconds,
    };
  }

  private get seconds() {
    return Math.round((Date.now() - this.began) / 1000);
  }

  private say(what: string) {
    console.error(`${this.seconds} s, ${this.traffic.office.errands.length} tasks: ${what}`);
  }
}
