import type { Operation, Request } from '@tokenward/api';
import { isUnfinished } from '@tokenward/contracts';
import { hasPerson } from '../ask.js';
import { Exit, inert, inProgress, oneLine, printJson, style, tell } from '../terminal.js';
import { type Api, dataOf, hasCode, OPERATION } from './api.js';
import type { ClientOptions } from './login.js';
import { OnlyInConsole } from './person.js';
import { askAndRespond, type OperationPath, showRequestedPlan } from './respond.js';
import { retry } from './retry.js';
import { NeedsBrowser } from './sign-in.js';

const LONGEST_HOLD_S = 30;

interface FollowOptions {
  /** Without it, a request is waited for only at a terminal, and anything else until it ends. */
  seconds?: number;
  /** Whether a person at the terminal is asked to answer requests. */
  answer?: boolean;
}

/** Gives the operation once it has ended, or as it is when there is to be no more waiting. */
export async function follow(
  api: Api,
  path: OperationPath,
  { seconds, answer }: FollowOptions,
): Promise<Operation> {
  const deadline = Date.now() + (seconds ?? Infinity) * 1000;
  let shown: Operation | undefined;
  const read = (): Promise<Operation> => {
    const hold = Math.max(0, Math.min(LONGEST_HOLD_S, Math.ceil((deadline - Date.now()) / 1000)));
    const params = {
      path,
      query: { seen: String(shown?.attempts ?? 0) },
      header: { Prefer: `wait=${hold}` },
    };
    return dataOf(api.GET(OPERATION, { params }));
  };
  for (;;) {
    // A person may take hours, in which the server may restart.
    const operation = await (shown
      ? inProgress('Waiting', retry(read, deadline))
      : inProgress('Running', read()));
    if (!isUnfinished(operation.status) || Date.now() >= deadline) return operation;
    const { request, status } = operation;
    if (status !== 'waiting' || operation.attempts === shown?.attempts) continue;

    if (request) showRequestedPlan(operation, request);
    if (request && answer && (await answeredHere(api, path, operation, request))) continue;
    if (seconds === undefined && !hasPerson()) return operation;
    if (request) tell(oneLine(request.title), oneLine(`A person must answer at ${request.url}`));
    shown = operation;
  }
}

async function answeredHere(
  api: Api,
  path: OperationPath,
  operation: Operation,
  request: Request,
): Promise<boolean> {
  if (!hasPerson() || api.isAgent || request.barred || request.kind === 'auth:passkey') return false;
  try {
    await askAndRespond(api, path, operation, request, {});
  } catch (error) {
    if (error instanceof NeedsBrowser || error instanceof OnlyInConsole || hasCode(error, 'no_password'))
      return false;
    // The operation still waits, or has moved on without us; the caller looks again either way.
    if (!hasCode(error, 'wrong_credentials', 'wrong_factor', 'not_waiting')) throw error;
    tell(style.red(inert(error.message)));
  }
  return true;
}

export const countsOf = ({ write_counts }: Pick<Operation, 'write_counts'>): string =>
  Object.entries(write_counts)
    .flatMap(([state, count]) => (count > 0 ? `${count} ${state.replace('_', ' ')}` : []))
    .join(', ');

/** Prints the result, and fails unless the operation has succeeded. */
export function conclude(operation: Operation, { json }: ClientOptions): void {
  const { id, status, error, request } = operation;
  if (json || status === 'succeeded') printJson(json ? operation : (operation.result ?? null));
  if (isUnfinished(status))
    throw new Exit(
      3,
      `The operation is ${status}.${request ? ` A person must answer at ${request.url}` : ''}\nDo not call again. For its result: tokenward operations wait ${id}`,
    );
  const counts = countsOf(operation);
  if (counts) tell(`Writes: ${counts}.`);
  const warning =
    status === 'uncertain'
      ? '\nThe write may have happened. Do not repeat it before the operation is settled.'
      : status === 'partial'
        ? '\nCalling again could repeat the writes that were sent.'
        : '';
  if (status !== 'succeeded')
    throw new Exit(1, `${status}${error ? `: ${error.message}` : ''} (operation ${id})${warning}`);
}
