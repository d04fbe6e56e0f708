// QuickJS's stacks stop at an `await`. So the compiler marks each of the creator's, and an error collects those it passes.
const MAX_PLACES = 32;

const places = new WeakMap<object, string[]>();

function note(error: unknown, place: string): void {
  if (typeof error !== 'object' || error === null) return;
  places.set(error, [...(places.get(error) ?? []), place].slice(0, MAX_PLACES));
}

/** Gives what may be awaited in the place of `value`, and settles no later. */
export function at(place: string, value: unknown): unknown {
  if (typeof (value as PromiseLike<unknown> | undefined)?.then !== 'function') return value;
  const promise = Promise.resolve(value);
  // A library's own kind of promise may do its work anew for each `then`, and `Promise.resolve` has called it once.
  promise.then(undefined, (error: unknown) => note(error, place));
  return promise;
}

export function stackOf(thrown: unknown): string {
  const awaits = (places.get(thrown as object) ?? []).map((place) => `    at ${place}`);
  return [thrown instanceof Error ? String(thrown.stack) : '', ...awaits].join('\n');
}
