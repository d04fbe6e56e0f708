import type { Json } from '@tokenward/contracts';
import { resolvePointer } from '@tokenward/schemas';
import type { ReplyRule } from './provider.js';

/** Whether a reply from a provider's API fits one of its rules, such as those of `dead_token`. */
export function replyFits(
  rules: readonly ReplyRule[] | undefined,
  status: number,
  body: Uint8Array,
): boolean {
  return (rules ?? []).some((rule) => {
    if (rule.status !== status) return false;
    if (!rule.body) return true;
    const found = resolvePointer(parseReply(body) ?? null, rule.body.pointer);
    return rule.body.values.some((value) => value === found);
  });
}

export function parseReply(body: Uint8Array): Json | undefined {
  try {
    return JSON.parse(new TextDecoder().decode(body)) as Json;
  } catch {
    return undefined;
  }
}
