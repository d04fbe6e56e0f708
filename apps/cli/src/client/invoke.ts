import type { Operation } from '@tokenward/api';
import { readLocalFile } from '../authoring/local-file.js';
import { Exit, parseInput, printJson, tell } from '../terminal.js';
import { findAction } from './actions.js';
import { type Api, bytesOf, dataOf, hasCode, OPERATION, W } from './api.js';
import { conclude, follow } from './follow.js';
import { type ClientOptions, signedIn } from './login.js';

type Options = ClientOptions & {
  input: string;
  file?: string;
  wait?: number | false;
  idempotencyKey?: string;
};

async function begin(
  api: Api,
  path: { workspace: string },
  call: { assistant: string; action: string; input: unknown },
  options: Options,
): Promise<Operation> {
  const params = { path, header: { 'Idempotency-Key': options.idempotencyKey } };
  const send = (input: unknown) => dataOf(api.POST(`${W}/operations`, { params, body: { ...call, input } }));
  if (options.file === undefined) return send(call.input);

  const target = await findAction(api, path, call.assistant, call.action);
  const { parameter, name, bytes } = await readLocalFile(options.file, target);
  const sendWith = (file: string) => send({ ...Object(call.input), [parameter]: file });
  const upload = await dataOf(
    api.POST(`${W}/files`, { params: { path, query: { name } }, ...bytesOf(bytes) }),
  );
  try {
    return await sendWith(upload.id);
  } catch (error) {
    const id = hasCode(error, 'idempotency_key_reused') && error.problem.operation;
    if (!id) throw error;
    // Each upload gets a new id, so a repeated call looks different. If the file is the same, repeat it with the first id.
    const { file } = await dataOf(api.GET(OPERATION, { params: { path: { ...path, id } } }));
    if (file?.sha256 !== upload.sha256 || file.name !== upload.name) throw error;
    return sendWith(file.id);
  }
}

export async function invoke(assistant: string, action: string, options: Options): Promise<void> {
  const input = parseInput(options.input);
  const { api, path } = signedIn(options);
  const begun = await begin(api, path, { assistant, action, input }, options);
  const { id } = begun;
  if (options.wait === false) {
    if (options.json) return printJson(begun);
    tell(`Begun. For its result: tokenward operations wait ${id}`);
    return console.log(id);
  }
  const operation = await follow(api, { ...path, id }, { seconds: options.wait, answer: true }).catch(
    ({ message }: Error) => {
      if (options.json) printJson({ id, error: { code: 'failed', message } });
      throw new Exit(
        1,
        `${message}\nThe operation ${id} has begun, and may still run. Look before you call again.`,
      );
    },
  );
  conclude(operation, options);
}
