// Works out the plans of an operation that has run, by running it again as Team would while it plans.
import type { Action } from '../action.js';
import { ATTEMPT_LIMITS, type FetchReply } from '../contracts/channel.js';
import { isWrite, sampleFor } from './access.js';
import { attempt } from './attempt.js';
import type { Manifest } from './manifest.js';
import { type Call, replyFrame, ScriptError } from './script.js';
import { type Exchange, take, type Transcript } from './transcript.js';

/** The writes that a person is asked to approve at one time. */
export interface Plan {
  /** In their order. */
  writes: Call[];
  /** What the Action gave to `ctx.describePlan`. */
  notes: string[];
  /** False if the card says that more may follow. */
  complete: boolean;
}

/** What a call may have got from a made-up reply, or from a member which that lacks. */
const IN_A_PATH = ['/None/', '/null/'];
const ANYWHERE = ['undefined', 'tokenward-held', '2147483647'];

class PlanningEnds extends Error {}

export class Planner {
  readonly #writes: Exchange[];

  constructor(
    private readonly action: Action,
    private readonly transcript: Transcript,
    private readonly reads: Manifest['reads'],
  ) {
    this.#writes = transcript.exchanges.filter(({ call }) => isWrite(call, reads));
  }

  async plans(): Promise<Plan[]> {
    const [first] = this.#writes;
    if (first && this.action.declaration.effect === 'read_only')
      throw new ScriptError(
        `Team refuses a read_only Action's write: ${first.call.method} ${first.call.url}`,
      );

    const plans: Plan[] = [];
    let [sent, before] = [0, 0];
    for (let next = first; next; next = this.#writes[sent]) {
      const plan = await this.#hold(next, before);
      before = this.transcript.exchanges.indexOf(next);
      plans.push(plan);
      // An approved write is sent only if the Action makes it again. The first always is, as nothing was made up before it.
      for (const [index, held] of plan.writes.entries()) {
        const made = this.#writes[sent];
        if (!made || (index > 0 && !(await this.#isSame(held, made)))) break;
        plan.writes[index] = made.call;
        sent++;
      }
    }
    return plans;
  }

  /** The sandbox replays its clock and random ids, and this process does not. So what differs in every run is left aside. */
  async #isSame(held: Call, made: Exchange): Promise<boolean> {
    const differing = differences(held, made.call);
    if (differing.length === 0) return true;
    const [again = held] = (await this.#hold(made, Infinity)).writes;
    const varying = differences(again, made.call);
    return differing.every((part) => varying.includes(part));
  }

  /** Replays the writes before `next`, and holds the others. The first `recorded` calls count towards no limit. */
  async #hold(next: Exchange, recorded: number): Promise<Plan> {
    const { exchanges } = this.transcript;
    const sent = this.#writes.indexOf(next);
    const unused = exchanges.filter((each) => this.#writes.indexOf(each) < sent);
    const plan: Plan = { writes: [], notes: [], complete: false };
    const made = new Set<string>();
    const innocent = new Set<string>();
    let allowed = this.action.declaration.limits?.calls ?? ATTEMPT_LIMITS[2].calls;

    const reply = (call: Call): FetchReply => {
      const isHolding = plan.writes.length > 0;
      const writes = isWrite(call, this.reads);
      const key = JSON.stringify(partsOf(call));
      const isRepeat = made.has(key) || plan.writes.some(({ url }) => url === call.url);
      made.add(key);
      const known = take(unused, call);
      if (known && (writes || exchanges.indexOf(known) < recorded)) return known.reply;

      const traces = tracesIn(call).filter((trace) => !innocent.has(trace));
      const isOverLimit = --allowed < 0;
      if (isHolding && (isOverLimit || traces.length > 0 || (!writes && isRepeat))) throw new PlanningEnds();
      if (known) return known.reply;
      if (!writes) throw new PlanningEnds();
      for (const trace of traces) innocent.add(trace);
      plan.writes.push(call);
      return replyFrame({ json: sampleFor(call) });
    };

    plan.complete = await attempt(this.action, next.invocation, {
      reply,
      random: this.transcript.random(),
      onDescribe: (text) => plan.notes.push(text),
      onSleep() {
        if (plan.writes.length > 0) throw new PlanningEnds();
      },
    }).then(
      ({ type }) => type === 'result',
      // A result that was made from made-up replies need not be valid.
      (error: Error | undefined) => error?.name === 'InvalidResultError',
    );
    if (plan.writes[0]?.method !== next.call.method || plan.writes[0].url !== next.call.url)
      throw new ScriptError(
        `Run again, the Action did not get to ${next.call.method} ${next.call.url}\nIt must make the same calls each time. In a test, module state lasts between attempts.`,
      );
    return plan;
  }
}

function partsOf({ method, url, headers, body }: Call): Record<string, string> {
  // Team drops the last, which quotes the previous reply.
  const { 'content-length': _, 'x-stripe-client-telemetry': __, ...sent } = headers;
  return { ...sent, ':target': `${method} ${url}`, ':body': Buffer.from(body).toString('base64') };
}

function differences(one: Call, other: Call): string[] {
  const [a, b] = [partsOf(one), partsOf(other)];
  return Object.keys({ ...a, ...b }).filter((part) => a[part] !== b[part]);
}

function tracesIn({ url, body }: Call): string[] {
  return [
    ...IN_A_PATH.filter((word) => `${url.split('?')[0]}/`.includes(word)),
    ...ANYWHERE.filter((word) => url.includes(word) || Buffer.from(body).includes(word)),
  ];
}
