import { setTimeout as sleep } from 'node:timers/promises';
import { type HumanRequest, isLive } from '@tokenward/contracts';
import type { Action, FileInfo, Operation, Request } from '@tokenward/controller';
import { ask, askRequest, hasPerson } from '../ask.js';
import { readLocalFile } from '../authoring/local-file.js';
import { Exit, inert, inProgress, parseInput, printJson, style, tell } from '../terminal.js';
import { type Api, ApiError } from './api.js';
import { type ClientOptions, inPerson, signedIn } from './login.js';

const WAIT = { prefer: 'wait=30' };

export async function invoke(
  assistant: string,
  action: string,
  options: ClientOptions & { input: string; file?: string },
): Promise<void> {
  let input = parseInput(options.input);
  const { api, W } = signedIn(options);
  if (options.file !== undefined) {
    const { items } = await api.json<{ items: Action[] }>('GET', `${W}/actions`);
    const target = items.find((item) => item.assistant === assistant && item.id === action);
    if (!target) throw new Exit(1, `There is no Action ${assistant}/${action} that you may call.`);
    const { parameter, name, bytes } = await readLocalFile(options.file, target);
    const { id } = await api.json<FileInfo>('POST', `${W}/files?name=${encodeURIComponent(name)}`, bytes);
    input = { ...Object(input), [parameter]: id };
  }

  const begun = await api.json<Operation>('POST', `${W}/operations`, { assistant, action, input });
  const operation = await follow(api, `${W}/operations/${begun.id}`).catch(({ message }: Error) => {
    throw new Exit(
      1,
      `${message}\nThe operation ${begun.id} has begun, and may still run. Look before you call again.`,
    );
  });

  const { status, error, id } = operation;
  if (options.json || status === 'succeeded')
    printJson(options.json ? operation : (operation.result ?? null));
  const warning =
    status === 'uncertain'
      ? '\nThe write may have happened. Do not repeat it before the operation is settled.'
      : '';
  if (status !== 'succeeded') throw new Exit(1, `${status}: ${error?.message} (operation ${id})${warning}`);
}

async function follow(api: Api, path: string): Promise<Operation> {
  for (;;) {
    const operation = await inProgress('Running', api.json<Operation>('GET', path, undefined, WAIT));
    if (operation.request) await attend(api, path, operation, operation.request);
    else if (!isLive(operation.status)) return operation;
  }
}

/** Has the request answered: here if a person is at the terminal, and otherwise in the browser. */
async function attend(api: Api, path: string, operation: Operation, request: Request): Promise<void> {
  if (hasPerson() && !api.isAgent && request.kind !== 'auth:passkey')
    return answerHere(api, path, operation, request);
  tell(`${request.title}`, `A person must answer at ${request.url}`);
  const answered = async (): Promise<void> => {
    while ((await api.json<Operation>('GET', path)).request?.expires_at === request.expires_at)
      await sleep(500);
  };
  await inProgress('Waiting', answered());
}

async function answerHere(api: Api, path: string, { file }: Operation, request: Request): Promise<void> {
  const facts = [
    `Input: ${JSON.stringify(request.input)}`,
    ...(file ? [`File: ${file.name} (${file.media_type}, ${file.size} bytes)`] : []),
    request.destination
      ? `Sent only to: ${request.destination.host}`
      : `May reach: ${request.hosts.join(', ') || 'no host'}`,
  ];
  const value = await askRequest(request as HumanRequest<string>, facts);
  try {
    await inPerson(api, async (present, password) => {
      const answer =
        value === undefined
          ? { deny: true }
          : request.kind === 'auth:password'
            ? { password }
            : request.kind === 'auth:totp'
              ? { code: await ask.text('The code from your authenticator app') }
              : { value };
      await present.send('POST', `${path}/response`, { fingerprint: request.fingerprint, ...answer });
    });
  } catch (error) {
    // The operation still waits, or has moved on without us; the caller looks again either way.
    if (!(
      error instanceof ApiError &&
      ['wrong_credentials', 'wrong_factor', 'not_waiting'].includes(error.problem.code)
    ))
      throw error;
    tell(style.red(inert(error.message)));
  }
}
