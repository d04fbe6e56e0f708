import type { Operation, Request, Response } from '@tokenward/api';
import { type HumanRequest, isLive } from '@tokenward/contracts';
import { askRequest, confirm, hasPerson } from '../ask.js';
import { askPlan, showPlan } from '../plan.js';
import { Exit, inert, oneLine, tell } from '../terminal.js';
import { type Api, dataOf, OPERATION } from './api.js';
import { signedIn } from './login.js';
import { report } from './output.js';
import { type ChangeOptions, inSession, OnlyInConsole, readSecret } from './person.js';
import type { ProofOptions } from './sign-in.js';

export type OperationPath = { workspace: string; id: string };
type Options = ChangeOptions & { fingerprint?: string };
type Answer = Pick<Response, 'value' | 'skip' | 'deny' | 'reason'>;

export const BARRED: Record<NonNullable<Request['barred']>, string> = {
  not_approver: 'You are not among those who may approve this.',
  own_request: 'Someone other than its caller must approve this.',
  shared_input: 'It asks for a shared Stored Input, which you may not enter.',
  paused: 'Its key, its Assistant or the workspace is paused.',
};

export const callerOf = ({ caller: { kind, name, person } }: Pick<Operation, 'caller'>): string =>
  kind === 'agent' && person ? `${name}, a key of ${person}` : name;

const whoAndWhere = (operation: Operation, { accounts, done_before_at }: Request): string[] => [
  `Asked by: ${callerOf(operation)}`,
  ...accounts.map(
    ({ name, account, connected_by, personal }) =>
      `${personal ? 'Personal account' : 'Account'}: ${name}${account ? ` as ${account}` : ''}${connected_by ? `, connected by ${connected_by}` : ''}`,
  ),
  ...(done_before_at ? [`This same call was just done, at ${done_before_at}.`] : []),
];

/** What the creator cannot word. */
function factsOf(operation: Operation, request: Request): string[] {
  const { file } = operation;
  return [
    ...(request.untranslated ? ["These are the Action's own words, which no review has seen."] : []),
    ...whoAndWhere(operation, request),
    `Action: ${operation.assistant}/${operation.action}`,
    `Input: ${JSON.stringify(request.input)}`,
    ...(file ? [`File: ${file.name} (${file.media_type}, ${file.size} bytes)`] : []),
    request.destination
      ? `Sent only to: ${request.destination.host}`
      : `May reach: ${request.hosts.join(', ') || 'no host'}`,
  ].map(oneLine);
}

export function showRequestedPlan(operation: Operation, request: Request): void {
  if (request.writes) showPlan({ ...request, writes: request.writes }, whoAndWhere(operation, request));
}

export const questionLines = (operation: Operation, request: Request): string[] => [
  ...[
    request.title,
    ...inert(request.description).split('\n'),
    ...(request.label ? [request.label] : []),
  ].map((words) => `> ${oneLine(words)}`),
  ...(request.options ?? []).map(({ value, label }) => oneLine(`> ${label} (${value})`)),
  ...factsOf(operation, request),
];

function respond(
  api: Api,
  path: OperationPath,
  { kind, fingerprint }: Request,
  answer: Answer,
  options: ProofOptions,
): Promise<Operation> {
  return inSession(api, options, async (present, prover) => {
    const { value, ...rest } = answer;
    const given = answer.deny
      ? {}
      : kind === 'auth:password'
        ? { password: await prover.password() }
        : kind === 'auth:totp'
          ? { code: await prover.code() }
          : { value };
    return dataOf(
      present.POST(`${OPERATION}/response`, { params: { path }, body: { fingerprint, ...rest, ...given } }),
    );
  });
}

/** Asks the person at the terminal. A plan has been shown already. */
export async function askAndRespond(
  api: Api,
  path: OperationPath,
  operation: Operation,
  request: Request,
  options: ProofOptions,
): Promise<Operation> {
  if (request.writes) {
    const choice = await askPlan({ writes: request.writes });
    return respond(
      api,
      path,
      request,
      'skip' in choice ? { value: true, ...choice } : { deny: true, ...choice },
      options,
    );
  }
  const value = await askRequest(request as HumanRequest<string>, factsOf(operation, request));
  return respond(api, path, request, value === undefined ? { deny: true } : { value }, options);
}

async function waiting(id: string, options: Options) {
  const { api, path: workspace } = signedIn(options);
  const path = { ...workspace, id };
  const operation = await dataOf(api.GET(OPERATION, { params: { path } }));
  const { request, status } = operation;
  if (!request) throw new Exit(1, `The operation has no request for you. Its status is ${status}.`);
  if (request.fingerprint !== (options.fingerprint ?? request.fingerprint))
    throw new Exit(
      1,
      `It waits on another request than the one with that fingerprint. See \`tokenward operations show ${id}\`.`,
    );
  return { api, path, operation, request };
}

function reportResponse(options: Options, operation: Operation): void {
  const { id, status } = operation;
  report(
    options,
    operation,
    isLive(status) ? `Sent. For the result: tokenward operations wait ${id}` : `Its status is ${status}.`,
  );
}

export async function approve(id: string, options: Options & { skip?: number[] }): Promise<void> {
  const { api, path, operation, request } = await waiting(id, options);
  const { writes, barred, kind } = request;
  if (kind.startsWith('input:'))
    throw new Exit(1, `It asks a question. Use \`tokenward operations answer ${id}\`.`);
  if (barred) throw new Exit(1, BARRED[barred]);
  if (kind === 'auth:passkey') throw new OnlyInConsole('a passkey');
  const skip = options.skip?.map((number) => {
    const write = writes?.[number - 1];
    if (!write) throw new Exit(2, `--skip ${number}: the request has no such write.`);
    return write.id;
  });
  if (writes) showRequestedPlan(operation, request);
  else tell(...questionLines(operation, request));
  await confirm(options.skip ? `Approve all but ${options.skip.join(', ')}?` : 'Approve this?', options);
  reportResponse(options, await respond(api, path, request, { value: true, skip }, options));
}

export async function deny(id: string, options: Options & { reason?: string }): Promise<void> {
  const { api, path, request } = await waiting(id, options);
  reportResponse(options, await respond(api, path, request, { deny: true, reason: options.reason }, options));
}

export async function answer(id: string, options: Options & { value?: string[] }): Promise<void> {
  const { api, path, operation, request } = await waiting(id, options);
  const { kind, barred } = request;
  const values = options.value;
  if (!kind.startsWith('input:'))
    throw new Exit(1, `It asks for approval. Use \`tokenward operations approve ${id}\`.`);
  if (barred) throw new Exit(1, BARRED[barred]);
  if (!values && hasPerson())
    return reportResponse(options, await askAndRespond(api, path, operation, request, options));

  tell(...questionLines(operation, request));
  if (kind === 'input:password') {
    if (values)
      throw new Exit(2, 'This answer is a secret, and other users can see arguments. Give it on stdin.');
    const { secret, proof } = await readSecret(request.label ?? 'The answer', options);
    return reportResponse(options, await respond(api, path, request, { value: secret }, proof));
  }
  if (!values) throw new Exit(1, 'There is no terminal to ask at. Add --value.');
  if (kind !== 'input:choices' && values.length > 1) throw new Exit(2, 'This question takes one --value.');
  const value = kind === 'input:choices' ? values.filter(Boolean) : values[0];
  reportResponse(options, await respond(api, path, request, { value }, options));
}
