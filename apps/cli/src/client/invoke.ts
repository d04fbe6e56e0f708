import { isLive } from '@tokenward/contracts';
import type { Operation } from '@tokenward/controller';
import { Exit, inProgress, parseInput, printJson } from '../terminal.js';
import { type ClientOptions, signedIn } from './login.js';

const WAIT = { prefer: 'wait=30' };

export async function invoke(
  assistant: string,
  action: string,
  options: ClientOptions & { input: string },
): Promise<void> {
  const input = parseInput(options.input);
  const { api, W } = signedIn(options);
  let operation = await inProgress(
    'Running',
    api.json<Operation>('POST', `${W}/operations`, { assistant, action, input }, WAIT),
  );
  while (isLive(operation.status)) {
    operation = await inProgress(
      'Running',
      api.json<Operation>('GET', `${W}/operations/${operation.id}`, undefined, WAIT),
    );
  }
  const succeeded = operation.status === 'succeeded';
  if (options.json || succeeded) printJson(options.json ? operation : operation.result);
  if (!succeeded)
    throw new Exit(1, `${operation.status}: ${operation.error?.message} (operation ${operation.id})`);
}
