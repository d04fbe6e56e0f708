import { type AttemptOutcome, LIMITS } from '@tokenward/contracts';
import { pastDeadline } from './clock.js';
import { converse, send, type Turn } from './conversation.js';
import { toOperationError, violation } from './errors.js';
import {
  failureError,
  type GuestFrame,
  MAX_FRAME_BYTES,
  oversizedActionFrame,
  readActionFrame,
} from './frames.js';
import type { Attempt, Guest } from './runtime.js';

/** Takes one attempt through a guest of any runtime. Checks the frames' shape and order. Never rejects. */
export async function runAttempt(
  attempt: Attempt,
  startGuest: (ownTimeMs: number) => Promise<Guest>,
): Promise<AttemptOutcome> {
  const { deadline, ownTimeMs = LIMITS.ownTimeMs } = attempt;
  let fetches = 0;

  function checkDeadline(): void {
    if (Date.now() >= deadline) throw pastDeadline();
  }

  function turn(frame: GuestFrame): Turn<AttemptOutcome> {
    switch (frame.type) {
      case 'fetch':
        if (++fetches > LIMITS.fetchesPerAttempt) {
          throw violation(`made more than ${LIMITS.fetchesPerAttempt} provider calls`);
        }
        // A timer can fire late.
        checkDeadline();
        return { reply: attempt.onFetch(frame) };
      case 'request':
        if (fetches > 0) throw violation('made a human request after a provider call');
        return { outcome: frame };
      case 'failure':
        if (frame.traceback) attempt.onTraceback?.(frame.traceback);
        throw failureError(frame.failure);
      case 'result':
      case 'stored_input_rejected':
        return { outcome: frame };
    }
  }

  try {
    checkDeadline();
    const guest = await startGuest(ownTimeMs);
    send(guest, attempt.invocation);
    return await converse(guest, {
      deadline,
      ownTimeMs,
      maxFrameBytes: MAX_FRAME_BYTES,
      oversized: oversizedActionFrame,
      onFrame: (line) => turn(readActionFrame(line)),
    });
  } catch (error) {
    return { type: 'failure', error: toOperationError(error) };
  }
}
