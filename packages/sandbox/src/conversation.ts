import { Clock, type TimeLimits } from './clock.js';
import { type GuestError, violation } from './errors.js';
import type { Guest } from './runtime.js';

/**
 * What follows a guest's frame: the outcome, a reply that it has to wait for, or just its next frame. A wait that is
 * `charged` counts as the guest's own time.
 */
export type Turn<T> = { outcome: T } | { reply: Promise<unknown>; charged?: boolean } | undefined;

export interface Conversation<T> extends TimeLimits {
  maxFrameBytes: number;
  /** Given the start of a frame that is too long. */
  oversized(start: Buffer): GuestError;
  /** Throws to refuse the frame. */
  onFrame(line: Buffer): Turn<T>;
}

const NEWLINE = 0x0a;
/** More than a guest's first frame, which may hold a file. What a guest leaves unread waits in our memory. */
const MAX_UNREAD_BYTES = 16 * 2 ** 20;

export function send({ channel }: Guest, frame: unknown): void {
  channel.write(`${JSON.stringify(frame)}\n`);
}

/**
 * Reads a guest's lines, turn by turn and against the clock, and stops the guest whatever happens. An outcome counts
 * only once the channel has closed with nothing after it.
 */
export async function converse<T>(guest: Guest, conversation: Conversation<T>): Promise<T> {
  const { channel } = guest;
  const clock = new Clock(conversation, fail);
  let last: { outcome: T } | undefined;
  let failure: { error: unknown } | undefined;
  let waiting = false;
  let partial: Buffer[] = [];
  let partialBytes = 0;

  function fail(error: unknown): void {
    failure ??= { error };
    channel.destroy();
  }

  async function answer(reply: unknown, charged: boolean): Promise<void> {
    if (channel.destroyed) return;
    if (charged) clock.hostsTurn();
    const graceMs = await guest.resume();
    waiting = false;
    if (channel.destroyed) return;
    if (channel.writableLength > MAX_UNREAD_BYTES) throw violation('left its replies unread');
    clock.guestsTurn(graceMs);
    send(guest, reply);
  }

  function take(turn: Turn<T>): void {
    if (turn && 'reply' in turn) {
      const { reply, charged = false } = turn;
      if (!charged) clock.hostsTurn();
      waiting = true;
      reply.then((value) => answer(value, charged)).catch(fail);
    } else {
      last = turn;
    }
  }

  function read(chunk: Buffer): void {
    for (let from = 0; from < chunk.length && !failure;) {
      if (last) throw violation('sent more after its last frame');
      if (waiting) throw violation('sent a frame out of turn');
      const end = chunk.indexOf(NEWLINE, from);
      const piece = chunk.subarray(from, end < 0 ? undefined : end);
      partial.push(piece);
      partialBytes += piece.length;
      if (partialBytes > conversation.maxFrameBytes) throw conversation.oversized(Buffer.concat(partial));
      if (end < 0) return;
      const line = Buffer.concat(partial);
      [partial, partialBytes, from] = [[], 0, end + 1];
      take(conversation.onFrame(line));
    }
  }

  channel.on('data', (chunk: Buffer) => {
    try {
      read(chunk);
    } catch (error) {
      fail(error);
    }
  });
  clock.guestsTurn();
  if (!channel.destroyed) await new Promise((resolve) => channel.once('close', resolve).resume());
  clock.stop();

  const stopped = guest.stop();
  if (last && !failure) return last.outcome;
  const death = await stopped;
  throw failure ? failure.error : death;
}
