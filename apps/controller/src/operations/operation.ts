import {
  type Authorization,
  type HumanRequest,
  type Plan,
  WRITE_STATES,
  type WriteCounts,
} from '@tokenward/contracts';
import type * as db from '@tokenward/database';

type Part<Row> = Omit<Row, 'operation_id'>;

/** An operation's row with the rows that belong to it. `prisma/schema.prisma` explains each member. */
export interface Operation extends db.Operation {
  credentials: Part<db.OperationCredential>[];
  files: Part<db.OperationFile>[];
  requests: Part<db.OperationRequest>[];
  approvals: Part<db.OperationApproval>[];
  calls: Call[];
}

export type Call = Part<db.OperationCall>;

/** A plan, as one of the operation's requests. Its writes are the calls of the same attempt. */
export interface PlanRequest {
  kind: Authorization;
  ordinal: number;
  fingerprint: string;
  plan: Omit<Plan, 'writes'>;
}

export type Summary = Omit<db.Operation, 'input' | 'result'>;

/** What is known of an operation before it is accepted. */
export type Draft = Pick<
  Operation,
  | 'workspace_id'
  | 'caller_id'
  | 'caller_kind'
  | 'caller_name'
  | 'person_id'
  | 'assistant'
  | 'digest'
  | 'action'
  | 'input'
  | 'credentials'
> &
  Partial<Pick<Operation, 'idempotency_key' | 'call_digest' | 'done_before_at' | 'files' | 'marked_read'>>;

/** The person whose own account it uses, if it does. */
export const accountHolder = ({
  personal,
  person_id,
}: Pick<Operation, 'personal' | 'person_id'>): string | undefined => (personal && person_id) || undefined;

/** The request that it waits on, or with `attempt`, the one that this attempt made. */
export function requestOf(
  { status, attempt: current, requests }: Operation,
  attempt = status === 'waiting' ? current : 0,
) {
  const row = requests.find((request) => request.attempt === attempt);
  return row?.content
    ? { ...row, request: JSON.parse(row.content) as HumanRequest | PlanRequest }
    : undefined;
}

export function plansOf(op: Operation) {
  return op.requests.flatMap(({ attempt }) => {
    const request = requestOf(op, attempt)?.request;
    return request && 'plan' in request ? [{ attempt, plan: request.plan }] : [];
  });
}

/** The answers so far, in the form in which they are replayed to the Action. */
export function answersOf({ requests }: Operation) {
  return requests.flatMap(({ kind, ordinal, fingerprint, answer }) =>
    answer === null
      ? []
      : [{ kind: kind as HumanRequest['kind'], ordinal, fingerprint, value: JSON.parse(answer) }],
  );
}

/** The vault's rows that it may use, by name. */
export function credentialIds(
  { credentials }: Pick<Operation, 'credentials'>,
  wanted: db.CredentialKind,
): Record<string, string> {
  return Object.fromEntries(
    credentials.flatMap(({ kind, name, credential_id }) =>
      kind === wanted && credential_id ? [[name, credential_id]] : [],
    ),
  );
}

export const idOf = ({ attempt, call }: Call): string => `${attempt}.${call}`;

export const hasWrite = ({ calls }: Operation, wanted: Call['state']): boolean =>
  calls.some(({ state }) => state === wanted);

export function shownState(state: Call['state']): keyof WriteCounts {
  if (state === 'approved') return 'held';
  return state === 'not_sent' || state === 'replaced' ? 'not_reached' : state;
}

export function countsOf(calls: { state: Call['state']; count?: number }[]): WriteCounts {
  const counts = Object.fromEntries(WRITE_STATES.map((state) => [state, 0])) as WriteCounts;
  for (const { state, count = 1 } of calls) if (state !== 'replaced') counts[shownState(state)] += count;
  return counts;
}

/** A write that had no plan went by the authorization that its Action asked for, if any. */
export function approverOf(
  { approvals }: Operation,
  call: Call,
): { person?: string; rule?: string } | undefined {
  if (call.rule_id) return { rule: call.rule_id };
  const person = approvals.find(({ attempt }) => !call.key || attempt === call.attempt)?.person_name;
  return person && call.state !== 'skipped' ? { person } : undefined;
}

/** The calls that took effect, or may have. */
export const writesOf = ({ calls }: Operation): Operation['calls'] =>
  calls.filter(({ state }) => state === 'sent' || state === 'unknown');

/** An unknown write is cleared up only by the same one going through later, with the idempotency key on both. */
export function hasUnknownWrite({ calls }: Operation): boolean {
  return calls.some((call, index) => {
    const repeats = ({ state, keyed, method, host, path }: typeof call): boolean =>
      state === 'sent' && keyed && method === call.method && host === call.host && path === call.path;
    return call.state === 'unknown' && !(call.keyed && calls.slice(index + 1).some(repeats));
  });
}
