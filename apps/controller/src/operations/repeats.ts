// A model sends no idempotency key, and repeats a call when its reply is slow or lost. These rules keep such a repeat
// from becoming a second write.
import { type ActionContract, isAuthorization, isUnfinished } from '@tokenward/contracts';
import { sha256 } from '@tokenward/schemas';
import { type Draft, type Operation, writesOf } from './operation.js';

/** For how long a write counts as just done: when a person is asked for it again, and when nobody would be. */
const JUST_DONE_MS = { told: 10 * 60_000, joined: 2 * 60_000 };

/** Null for a call that can be repeated without harm to an account or a person's patience. */
export function callDigest(
  { effect, human_requests }: ActionContract,
  call: Pick<Draft, 'caller_id' | 'assistant' | 'action' | 'input'>,
): string | null {
  if (effect === 'read_only' && human_requests.length === 0) return null;
  return sha256(`${call.caller_id} ${call.assistant} ${call.action} ${call.input}`);
}

export const isOpen = ({ status }: Operation): boolean => isUnfinished(status) || status === 'uncertain';

/** One with no calls counts too: it may come from a backup, and have been settled as having occurred. */
const isDone = (twin: Operation): boolean =>
  twin.status === 'succeeded' && (twin.calls.length === 0 || writesOf(twin).length > 0);

/** When the same call last wrote, if that was a moment ago. `twin` is the latest operation of that call. */
export function doneBefore(
  twin: Operation | undefined,
  { effect }: ActionContract,
  now: number,
): Date | null {
  const at = twin && effect === 'mutating' && isDone(twin) ? twin.updated_at : twin?.done_before_at;
  return at && now - Number(at) < JUST_DONE_MS.told ? at : null;
}

/** Whether a repeat would write again what `twin` has just written, with no person to notice. */
export function isUnseenRepeat(
  twin: Operation,
  { effect, human_requests }: ActionContract,
  now: number,
): boolean {
  const wrote = effect === 'mutating' && isDone(twin);
  return (
    wrote && !human_requests.some(isAuthorization) && now - Number(twin.updated_at) < JUST_DONE_MS.joined
  );
}
