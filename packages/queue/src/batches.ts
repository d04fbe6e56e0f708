/**
 * Sends one batch at a time: an item that comes alone goes at once, and those that come meanwhile go together next. The
 * promise for an item settles with its batch.
 */
export function inBatches<Item>(send: (batch: Item[]) => Promise<void>): (items: Item[]) => Promise<void> {
  let underWay: Promise<unknown> = Promise.resolve();
  let next: { items: Item[][]; sent: Promise<void> } | undefined;
  return (items) => {
    if (!next) {
      const gathered: Item[][] = [];
      const sent = underWay.then(() => {
        next = undefined;
        return send(gathered.flat());
      });
      next = { items: gathered, sent };
      underWay = sent.catch(() => undefined);
    }
    next.items.push(items);
    return next.sent;
  };
}
