import { connectTo, dataOf } from './api.js';
import { currentLogin } from './login.js';

/** A key has only one workspace, so nobody need name it. A failure is left for the command itself to meet and explain. */
export async function workspaceOfKey(): Promise<string | undefined> {
  const { url, token } = currentLogin();
  const api = connectTo(url, token);
  return api.isAgent ? (await dataOf(api.GET('/v1/key')).catch(() => undefined))?.workspace : undefined;
}
