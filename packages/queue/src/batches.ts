/** A batch waits no longer for the one before it, so a request that hangs holds up no other. */
const LONGEST_WAIT_MS = 20;

interface Batch<Item, Result> {
  items: Item[];
  resolve(result: Promise<Result>): void;
  result: Promise<Result>;
  timer: NodeJS.Timeout;
}

/**
 * Lets requests share a round trip. An item that comes alone is sent at once, and those that come meanwhile in its lane go
 * together next. So each result was asked for after its item came, and is never stale.
 */
export class Batches<Item, Result> {
  /** The lanes that have a request under way, each with the batch that waits for it. */
  readonly #lanes = new Map<string, { next?: Batch<Item, Result> }>();

  constructor(private readonly send: (items: [Item, ...Item[]]) => Promise<Result>) {}

  add(item: Item, lane = ''): Promise<Result> {
    const busy = this.#lanes.get(lane);
    if (!busy) return this.#send([item], lane);
    if (!busy.next) {
      let resolve!: Batch<Item, Result>['resolve'];
      const result = new Promise<Result>((settle) => (resolve = settle));
      busy.next = {
        items: [],
        resolve,
        result,
        timer: setTimeout(() => this.#advance(lane), LONGEST_WAIT_MS),
      };
    }
    busy.next.items.push(item);
    return busy.next.result;
  }

  async #send(items: [Item, ...Item[]], lane: string): Promise<Result> {
    const mine = {};
    this.#lanes.set(lane, mine);
    try {
      return await this.send(items);
    } finally {
      if (this.#lanes.get(lane) === mine) this.#advance(lane);
    }
  }

  #advance(lane: string): void {
    const { next } = this.#lanes.get(lane) ?? {};
    this.#lanes.delete(lane);
    clearTimeout(next?.timer);
    next?.resolve(this.#send(next.items as [Item, ...Item[]], lane));
  }
}
