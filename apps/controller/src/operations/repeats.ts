// A model sends no idempotency key, and repeats a call when its reply is slow or lost. These rules keep such a repeat
// from becoming a second write.
import { type ActionContract, isUnfinished } from '@tokenward/contracts';
import { sha256 } from '@tokenward/schemas';
import type { Facts } from './events.js';
import { type Draft, type Operation, writesOf } from './operation.js';

/** For how long a write counts as just done: when a person is asked for it again, and when nobody would be. */
const JUST_DONE_MS = { told: 10 * 60_000, joined: 2 * 60_000 };

/** Whether a call can be repeated without harm to an account, and without asking a person again. */
export const isRepeatable = ({ effect, human_requests }: ActionContract): boolean =>
  effect === 'read_only' && human_requests.length === 0;

export const callDigest = (call: Pick<Draft, 'caller_id' | 'assistant' | 'action' | 'input'>): string =>
  sha256(`${call.caller_id} ${call.assistant} ${call.action} ${call.input}`);

export const isOpen = ({ status }: Operation): boolean => isUnfinished(status) || status === 'uncertain';

/**
 * Whether it wrote. One with no calls and no result comes from a backup, and was settled as having occurred. With no
 * plan, a success counts unless its writes were refused, since a provider may write on a GET.
 */
function isDone(twin: Operation, planned: boolean): boolean {
  if (twin.status !== 'succeeded' && twin.status !== 'partial') return false;
  return writesOf(twin).length > 0 || (twin.calls.length === 0 && (!planned || twin.result === null));
}

/** When the same call last wrote, if that was a moment ago. `twin` is the latest operation of that call. */
export function doneBefore(twin: Operation | undefined, { action, planned, now }: Facts): Date | null {
  const at =
    twin && action.effect === 'mutating' && isDone(twin, planned) ? twin.updated_at : twin?.done_before_at;
  return at && now - Number(at) < JUST_DONE_MS.told ? at : null;
}

/** Whether a repeat would write again what `twin` has only just written. */
export function isFreshRepeat(twin: Operation, { action, planned, now }: Facts): boolean {
  return (
    action.effect === 'mutating' &&
    isDone(twin, planned) &&
    now - Number(twin.updated_at) < JUST_DONE_MS.joined
  );
}
