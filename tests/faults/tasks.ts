// A task is what an agent wants done, once. Each of its provider calls has the task's number in its path, which is the
// part of a call that the audit log keeps.
import fc from 'fast-check';

const ZONES = 'https://api.cloudflare.com/client/v4/zones';
const PLAN_WRITES = 4;
/** The write of a plan that a person leaves out, and the one at which a fault finds a plan half applied. */
export const STEPS = { leftOut: 2, halfway: 3 };

/** Each kind, with its share of a hundred tasks. */
const MIX = {
  read: 70,
  'format 1, unasked': 8,
  'format 1, with an idempotency key': 2,
  'format 1, approved': 4,
  'plan that a rule allows': 6,
  'plan that a person approves': 5,
  'plan that a person trims': 1,
  'plan that a person denies': 2,
  'plan that a rule denies': 2,
};
export type Kind = keyof typeof MIX;

export interface Task {
  kind: Kind;
  /** On the account of the agent's own person. Format 1 always uses the shared one. */
  personal: boolean;
  /** The first reply is lost on its way to the agent. */
  losesReply: boolean;
}

export const ASSISTANTS = { format1: 'writer', shared: 'purger', personal: 'own-purger' };
export const RULES = [
  { effect: 'allow', method: 'POST', query: { rule: 'allows' } },
  { effect: 'deny', query: { rule: 'denies' } },
];

export function drawTasks(count: number, seed: number): Task[] {
  const kinds = Object.entries(MIX).flatMap(([kind, share]) => Array<Kind>(share).fill(kind as Kind));
  const task = fc.record({
    kind: fc.constantFrom(...kinds),
    personal: fc.boolean(),
    losesReply: fc.nat(9).map((tenth) => tenth === 0),
  });
  return fc.sample(task, { numRuns: count, seed, unbiased: true });
}

/** The task and the step that a path, a URL or an input names. */
export function placeIn(text: string): { task: number; step: number } | undefined {
  const [, task, step] = /\/task-(\d+)-(\d+)/.exec(text) ?? [];
  return task ? { task: Number(task), step: Number(step) } : undefined;
}

export function callFor({ kind, personal }: Task, number: number) {
  const read = (step: number) => `GET ${ZONES}/task-${number}-${step}`;
  const write = `POST https://api.example.com/task-${number}-1`;
  const format1 = (action: string, calls: string[]) => ({
    assistant: ASSISTANTS.format1,
    action,
    input: { calls },
  });
  const assistant = personal ? ASSISTANTS.personal : ASSISTANTS.shared;
  const plan = (query: (step: number) => string) => {
    const steps = Array.from({ length: PLAN_WRITES }, (_, index) => index + 1);
    const writes = steps.map((step) => `POST ${ZONES}/task-${number}-${step}/purge_cache${query(step)}`);
    return { assistant, action: 'purge', input: { calls: [read(0), ...writes] } };
  };
  switch (kind) {
    case 'read':
      return { assistant, action: 'look', input: { calls: [read(0)] } };
    case 'format 1, unasked':
      return format1('unasked', [read(0), write, read(2)]);
    case 'format 1, with an idempotency key':
      return format1('keyed', [`${write} keyed`]);
    case 'format 1, approved':
      return format1('approved', [read(0), write]);
    case 'plan that a rule allows':
      return plan(() => '?rule=allows');
    case 'plan that a rule denies':
      return plan((step) => (step === PLAN_WRITES ? '?rule=denies' : '?rule=allows'));
    default:
      return plan(() => '');
  }
}

/** A connection's name: its Assistant, and the person whose own it is. */
export const accountName = (assistant: string, person?: string) => `${assistant} of ${person ?? 'everybody'}`;
