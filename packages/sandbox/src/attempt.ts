import type { Delivery, RunOutcome } from '@tokenward/contracts';
import { pastDeadline } from './clock.js';
import { converse, send, type Turn } from './conversation.js';
import { toOperationError, violation } from './errors.js';
import {
  failureError,
  type GuestFrame,
  maxFrameBytes,
  oversizedActionFrame,
  readActionFrame,
} from './frames.js';
import type { Attempt, Guest } from './runtime.js';

/** Takes one attempt through a guest of any runtime. Checks the frames' shape and order. Never rejects. */
export async function runAttempt(attempt: Attempt, startGuest: () => Promise<Guest>): Promise<RunOutcome> {
  const { deadline, ownTimeMs, invocation } = attempt;
  const { format } = invocation;
  const calls = { begun: 0, answered: 0 };

  function checkDeadline(): void {
    if (Date.now() >= deadline) throw pastDeadline();
  }

  function count(delivery: Delivery): Delivery {
    if (delivery.reply) calls.answered++;
    return delivery;
  }

  function turn(frame: GuestFrame, guest: Guest): Turn<RunOutcome> {
    switch (frame.type) {
      case 'fetch':
        // A timer can fire late.
        checkDeadline();
        calls.begun++;
        return void attempt.onNotice(frame);
      case 'describe':
      case 'file':
        return void attempt.onNotice(frame);
      case 'wait': {
        const sleeps = calls.answered === calls.begun;
        if (sleeps && frame.ms === undefined) throw violation('waited for nothing');
        const charged = sleeps && format === 1;
        // Its own time would run on while it waited to get its slot back.
        const park = async () => !charged && guest.park();
        return { reply: attempt.onWait(frame.ms, park).then(count), charged };
      }
      case 'request':
        if (format === 1 && calls.begun > 0) throw violation('made a human request after a provider call');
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
    const guest = await startGuest();
    send(guest, invocation);
    return await converse(guest, {
      deadline,
      ownTimeMs,
      maxFrameBytes: maxFrameBytes(format),
      oversized: (start) => oversizedActionFrame(start, format),
      onFrame: (line) => turn(readActionFrame(line), guest),
    });
  } catch (error) {
    return { type: 'failure', error: toOperationError(error) };
  }
}
