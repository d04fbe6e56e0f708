import type { Provider } from './provider.js';

/** Whether a reply from the provider's API says that the bearer has expired or was revoked. */
export function isDeadTokenReply(provider: Provider, status: number, body: Uint8Array): boolean {
  return provider.dead_token.some((rule) => {
    if (rule.status !== status) return false;
    if (!rule.body) return true;
    const found = valueAt(parseJson(body), rule.body.pointer);
    return rule.body.values.some((value) => value === found);
  });
}

function parseJson(body: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(body));
  } catch {
    return undefined;
  }
}

/** The schema of a provider's file allows no `~` escape in a pointer. */
function valueAt(document: unknown, pointer: string): unknown {
  let value = document;
  for (const name of pointer.split('/').slice(1)) {
    if (typeof value !== 'object' || value === null) return undefined;
    value = Reflect.get(value, name);
  }
  return value;
}
