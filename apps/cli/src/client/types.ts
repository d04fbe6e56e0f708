import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Tokenward } from '@tokenward/client';
import { tell } from '../terminal.js';
import { declarationsOf } from './declarations.js';
import { type ClientOptions, currentLogin, signedIn } from './login.js';

/** Writes the types of the Actions that the caller may call. */
export async function writeTypes(options: ClientOptions & { out: string }): Promise<void> {
  const { api, path } = signedIn(options);
  const workspace = api.isAgent ? options.workspace : path.workspace;
  const client = new Tokenward({ url: api.url, key: currentLogin().token, workspace, retries: 0 });
  const actions = await client.actions();
  const text = declarationsOf(actions);

  await mkdir(dirname(options.out), { recursive: true });
  await writeFile(options.out, text);
  tell(
    `Wrote the types of ${actions.length === 1 ? '1 Action' : `${actions.length} Actions`} to ${options.out}.`,
  );
}
