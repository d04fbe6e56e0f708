import { readLocalFile } from '../authoring/local-file.js';
import { Exit, parseInput, printJson, tell } from '../terminal.js';
import { bytesOf, dataOf, W } from './api.js';
import { findAction } from './assistants.js';
import { conclude, follow } from './follow.js';
import { type ClientOptions, signedIn } from './login.js';

type Options = ClientOptions & {
  input: string;
  file?: string;
  wait?: number | false;
  idempotencyKey?: string;
};

export async function invoke(assistant: string, action: string, options: Options): Promise<void> {
  let input = parseInput(options.input);
  const { api, path } = signedIn(options);
  if (options.file !== undefined) {
    const target = await findAction(api, path, assistant, action);
    const { parameter, name, bytes } = await readLocalFile(options.file, target);
    const upload = { params: { path, query: { name } }, ...bytesOf(bytes) };
    input = { ...Object(input), [parameter]: (await dataOf(api.POST(`${W}/files`, upload))).id };
  }

  const params = { path, header: { 'Idempotency-Key': options.idempotencyKey } };
  const begun = await dataOf(api.POST(`${W}/operations`, { params, body: { assistant, action, input } }));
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
