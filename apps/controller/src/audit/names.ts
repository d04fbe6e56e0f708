// An event's details are hashed, so names go beside them. They are learnt from the chain itself, and so they outlast
// what they name and never come from another workspace.
import type { Json, JsonObject } from '@tokenward/contracts';
import { UUID } from '../platform/http/common.schema.js';

export type Names = Record<string, string>;

export const isId = (value: unknown): value is string => typeof value === 'string' && UUID.test(value);

/** The people, keys, rules and webhooks that an event makes known. */
export function namesGiven(type: string, details: JsonObject): [id: string, name: string][] {
  const { person, email, key, name, rule, effect, assistant, action, webhook, host } = details;
  const pairs = [
    [person, email],
    [key, name],
    type === 'rule.created' ? [rule, `${String(effect)} ${String(assistant)}/${String(action ?? '*')}`] : [],
    type === 'webhook.created' ? [webhook, host] : [],
  ];
  // PostgreSQL's text holds no U+0000 and no half of a character, and one that it refused would stop the appender.
  return pairs.flatMap(([id, text]) =>
    isId(id) && typeof text === 'string' ? [[id, text.toWellFormed().replaceAll('\0', '\ufffd')]] : [],
  );
}

/** From the details of its `operation.accepted`, in which 0.1.0 had only the caller's id. */
export function operationName({ assistant, action, actor_name }: JsonObject): string {
  return `${String(assistant)}/${String(action)}${actor_name ? `, called by ${String(actor_name)}` : ''}`;
}

/** Every id in a value, wherever it stands, so that a new type of event needs nothing here. */
export function idsIn(value: Json): string[] {
  if (isId(value)) return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(idsIn) : [];
}

/** An actor that is in no list, such as an operator from outside the workspace, has the name that the event gives. */
export function namesFor(operation: string | null, details: JsonObject, known: Map<string, string>): Names {
  const { actor, actor_name } = details;
  return Object.fromEntries(
    idsIn([operation, details]).flatMap((id) => {
      const name = known.get(id) ?? (id === actor ? actor_name : undefined);
      return typeof name === 'string' ? [[id, name]] : [];
    }),
  );
}
