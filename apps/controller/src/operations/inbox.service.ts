import { PassThrough, type Readable } from 'node:stream';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Problem } from '@tokenward/service';
import type { PersonCaller } from '../platform/http/caller.js';
import { Waiters } from '../platform/waiters.service.js';
import { HistoryRepository } from './history.repository.js';
import { Visibility } from './visibility.service.js';

/** A wake-up can be lost, and proxies close what is silent, so the state is also sent this often. */
const HEARTBEAT_MS = 25_000;
const QUIET_MS = 150;
/** The client then comes back, and its session is checked again. */
const LONGEST_MS = 10 * 60_000;
const MOST_STREAMS = 32;

export const inboxTopic = (workspace: string): string => `inbox ${workspace}`;

/** Tells an open console, as server-sent events, how many operations need a person. */
@Injectable()
export class Inbox implements OnModuleDestroy {
  /** With the id of the person who reads each. */
  readonly #streams = new Map<PassThrough, string>();

  constructor(
    private readonly waiters: Waiters,
    private readonly history: HistoryRepository,
    private readonly visibility: Visibility,
  ) {}

  onModuleDestroy(): void {
    for (const stream of this.#streams.keys()) stream.end();
  }

  watch(person: PersonCaller): Readable {
    const { id, workspace } = person;
    if ([...this.#streams.values()].filter((reader) => reader === id).length >= MOST_STREAMS)
      throw new Problem('rate_limited', 'You have too many consoles open.', { retry_after: 10 });
    const stream = new PassThrough();
    const closesAt = Date.now() + LONGEST_MS;
    let [sending, stale] = [false, false];

    const send = async (): Promise<void> => {
      stale = true;
      if (sending) return;
      for (sending = true; stale && stream.writable;) {
        stale = false;
        const state = await this.history.needing((await this.visibility.scopes(person)).whole);
        if (stream.writable && (!stream.write(`data: ${JSON.stringify(state)}\n\n`) || Date.now() > closesAt))
          stream.end();
        await new Promise((resolve) => setTimeout(resolve, QUIET_MS));
      }
      sending = false;
    };
    const update = (): void => void send().catch(() => stream.end());
    const heartbeat = setInterval(update, HEARTBEAT_MS).unref();
    const stopListening = this.waiters.listen(inboxTopic(workspace), update);
    this.#streams.set(stream, id);
    update();
    return stream.once('close', () => {
      clearInterval(heartbeat);
      stopListening();
      this.#streams.delete(stream);
    });
  }
}
