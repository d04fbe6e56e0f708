// One operation in one process: the real sandboxes, runner and state function, with a provider, a person and a
// database that are made up here. So a crash can be put at every step, which whole apps are too slow for.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadCatalog } from '@tokenward/catalog';
import { type ActionContract, isUnfinished, type Manifest, type WriteRequest } from '@tokenward/contracts';
import { EgressError, type OutboundRequest, type Reply } from '@tokenward/egress';
import { describeWrite } from '@tokenward/plans';
import { type AttemptHost, runAttempt } from '@tokenward/runner';
import type { Program } from '@tokenward/sandbox';
import type { Facts, OperationEvent, Outcome } from '../../apps/controller/src/operations/events.js';
import { type Draft, idOf, type Operation } from '../../apps/controller/src/operations/operation.js';
import { accept, transition } from '../../apps/controller/src/operations/transition.js';
import { Writes } from '../../apps/controller/src/operations/writes.service.js';
import type { Step } from '../assistants/planner/lib/program.js';

const catalog = loadCatalog();
const manifest = {
  shimpz: { spec: 2 },
  network: { allowed_hosts: ['api.example.com'] },
  stored_inputs: {},
} as Manifest;
const action = {
  input_schema: {
    type: 'object',
    properties: { program: { type: 'string' } },
    required: ['program'],
    additionalProperties: false,
  },
  id: 'run',
  effect: 'mutating',
  integrations: [],
  stored_inputs: [],
  human_requests: [],
} as unknown as ActionContract;
const PERSON = { id: 'person', name: 'person@example.com' };

export interface Script {
  program: Step[];
  /** Used in turn, for the provider's delays and its answers to writes, and for what the person leaves out. */
  delays: number[];
  answers: (number | 'drop')[];
  skips: boolean[];
  /** Whether what the provider holds changes all the time. */
  restless: boolean;
}

const bytesOf = ({ method, url, headers, body }: WriteRequest): string =>
  JSON.stringify([method, url, headers, body ?? '']);

export class Simulation {
  op: Operation;
  /** How many steps there were to crash at. */
  steps = 0;
  plans = 0;
  /** What the provider did with each write that it got. */
  readonly received: ('sent' | 'rejected' | 'unknown')[] = [];
  /** Writes that were not the next that the person had approved. */
  readonly violations: string[] = [];

  #approved: string[] = [];
  readonly #contents = new Map<string, string>();
  readonly #befores = new Map<string, string | null>();
  readonly #turns = { delays: 0, answers: 0, skips: 0, ids: 0 };

  constructor(
    private readonly program: Program,
    private readonly script: Script,
    private readonly crashAt = -1,
  ) {
    const draft = { caller_kind: 'agent', input: '{}', credentials: [] } as unknown as Draft;
    this.op = accept(randomUUID(), draft, this.#facts()).next;
  }

  async run(): Promise<this> {
    while (isUnfinished(this.op.status)) await this.#attempt();
    return this;
  }

  async #attempt(): Promise<void> {
    const [{ attempt, id }, runner] = [this.op, randomUUID()];
    let dead = false;
    /** A Team that has died does nothing more. */
    const step = (): void => {
      dead ||= this.steps++ === this.crashAt;
      if (dead) throw new Error('Team has died.');
    };
    const host = {
      record() {},
      flush: async () => step(),
      claim: async (write) => {
        step();
        const before = this.op;
        this.#apply({ type: 'claimed', attempt, runner, write, timeLimitMs: 60_000 });
        step();
        return this.op !== before && this.op.status === 'running';
      },
      store: async (outcome) => {
        step();
        this.#apply({ type: 'replied', attempt, runner, outcome });
        step();
      },
    } as Partial<AttemptHost> as AttemptHost;
    const repository = { record: async () => ({ contents: this.#contents, befores: this.#befores }) };

    const ended = await runAttempt({
      ...{
        program: this.program,
        language: 'typescript' as const,
        manifest,
        action,
        catalog,
        authorization: null,
        host,
        seed: id,
        deadline: Date.now() + 60_000,
      },
      invocation: {
        input: { program: JSON.stringify(this.script.program) },
        stored_inputs: [],
        files: {},
        operation_id: id,
      },
      record: await new Writes(undefined as never, repository as never).record(this.op),
      client: { send: async (request) => (step(), this.#provide(request)) },
    }).catch((error: unknown) => (dead ? undefined : Promise.reject(error)));
    if (!ended || dead || this.steps++ === this.crashAt) return this.#apply({ type: 'lost' });

    const held = ended.outcome.type === 'plan' ? ended.outcome.plan : undefined;
    const writes = held?.writes.map((write) => ({ ...write, ...describeWrite(write, catalog) })) ?? [];
    const outcome = (held ? { type: 'plan', plan: { ...held, writes } } : ended.outcome) as Outcome;
    this.#apply({ type: 'ended', attempt, runner, ...ended, outcome });
    if (this.op.status === 'waiting') this.#approve(writes.map(({ request }) => request));
  }

  #approve(requests: WriteRequest[]): void {
    const { attempt, calls } = this.op;
    // An Action that never settles down would be asked about 32 times.
    if (++this.plans > 5) return this.#apply({ type: 'denied', attempt, person: PERSON });
    const skipped = requests.map(() => this.#next('skips'));
    this.#approved = requests.filter((_, index) => !skipped[index]).map(bytesOf);
    const skip = calls
      .filter(({ state }) => state === 'held')
      .flatMap((call, index) => (skipped[index] ? idOf(call) : []));
    this.#apply({ type: 'answered', attempt, person: PERSON, value: true, credentials: [], skip });
  }

  async #provide({ method, url, headers, body }: OutboundRequest): Promise<Reply> {
    const answer = method === 'GET' ? 200 : this.#next('answers');
    if (method !== 'GET') {
      const bytes = bytesOf({
        method,
        url: url.href,
        headers,
        body: body && Buffer.from(body).toString('base64'),
      });
      if (bytes !== this.#approved[0]) this.violations.push(bytes);
      // After a 429 it is still to be sent.
      if (answer !== 429) this.#approved.shift();
      if (answer !== 429)
        this.received.push(answer === 200 ? 'sent' : answer === 422 ? 'rejected' : 'unknown');
    }
    await sleep(this.#next('delays'));
    if (answer === 'drop') throw new EgressError('unreachable', true);
    const id = method === 'GET' && !this.script.restless ? url.pathname.length : ++this.#turns.ids;
    return { status: answer, headers: [['retry-after', '0']], body: Buffer.from(JSON.stringify({ id })) };
  }

  #next<List extends 'delays' | 'answers' | 'skips'>(list: List): Script[List][number] {
    return this.script[list][this.#turns[list]++ % this.script[list].length]!;
  }

  #apply(event: OperationEvent): void {
    const change = transition(this.op, event, this.#facts());
    this.op = change?.next ?? this.op;
    for (const { name, content } of change?.records ?? []) this.#contents.set(name, content);
    for (const { write_id, before } of change?.payloads ?? []) this.#befores.set(write_id, before);
  }

  #facts(): Facts {
    return { now: Date.now(), action, planned: true, attemptMs: 60_000, requestMs: 60_000, planMs: 60_000 };
  }
}
