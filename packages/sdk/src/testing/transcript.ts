import type { FetchReply, StartFrame } from '../contracts/channel.js';
import { type Call, isFor } from './script.js';

export interface Exchange {
  call: Call;
  reply: FetchReply;
  /** That of the attempt which first made the call. */
  invocation: StartFrame;
}

/** What an operation has been given so far, for its later attempts to get again. */
export class Transcript {
  readonly exchanges: Exchange[] = [];
  readonly #randoms: number[] = [];

  /** For one attempt. */
  random(): (real: () => number) => number {
    let drawn = 0;
    return (real) => (this.#randoms[drawn++] ??= real());
  }
}

/** Removes the first exchange that had this call. The body only breaks ties, as the time or a random id may be in it. */
export function take(exchanges: Exchange[], call: Call): Exchange | undefined {
  const alike = exchanges.filter((each) => isFor(each.call, call));
  const found = alike.find((each) => Buffer.compare(each.call.body, call.body) === 0) ?? alike[0];
  if (found) exchanges.splice(exchanges.indexOf(found), 1);
  return found;
}
