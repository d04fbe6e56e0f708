type Listener = ((event: Event) => void) | { handleEvent(event: Event): void };

export class Event {
  target: EventTarget | null = null;
  currentTarget: EventTarget | null = null;
  defaultPrevented = false;
  readonly cancelable: boolean;

  constructor(
    readonly type: string,
    init?: { cancelable?: boolean },
  ) {
    this.cancelable = Boolean(init?.cancelable);
  }

  preventDefault(): void {
    this.defaultPrevented ||= this.cancelable;
  }

  /** There is no tree for it to travel through. */
  stopPropagation(): void {}
}

export class CustomEvent extends Event {
  readonly detail: unknown;

  constructor(type: string, init?: { cancelable?: boolean; detail?: unknown }) {
    super(type, init);
    this.detail = init?.detail ?? null;
  }
}

export class EventTarget {
  /** By type. Each listener is held with whether it is called only once. */
  readonly #listeners = new Map<string, Map<Listener, boolean>>();

  addEventListener(
    type: string,
    listener: Listener | null,
    options?: { once?: boolean; signal?: AbortSignal },
  ): void {
    if (!listener || options?.signal?.aborted) return;
    const listeners = this.#listeners.get(type) ?? new Map<Listener, boolean>();
    if (!listeners.has(listener)) this.#listeners.set(type, listeners.set(listener, Boolean(options?.once)));
    options?.signal?.addEventListener('abort', () => listeners.delete(listener));
  }

  removeEventListener(type: string, listener: Listener): void {
    this.#listeners.get(type)?.delete(listener);
  }

  dispatchEvent(event: Event): boolean {
    event.target = event.currentTarget = this;
    const listeners = this.#listeners.get(event.type);
    for (const [listener, once] of [...(listeners ?? [])]) {
      if (!listeners?.has(listener)) continue;
      if (once) listeners.delete(listener);
      if (typeof listener === 'function') listener.call(this, event);
      else listener.handleEvent(event);
    }
    event.currentTarget = null;
    return !event.defaultPrevented;
  }
}

function abort(
  signal: AbortSignal,
  reason: unknown = new DOMException('This operation was aborted', 'AbortError'),
): AbortSignal {
  if (signal.aborted) return signal;
  const event = new Event('abort');
  Object.assign(signal, { aborted: true, reason }).dispatchEvent(event);
  signal.onabort?.(event);
  return signal;
}

export class AbortSignal extends EventTarget {
  readonly aborted: boolean = false;
  readonly reason: unknown;
  onabort: ((event: Event) => void) | null = null;

  static abort(reason?: unknown): AbortSignal {
    return abort(new AbortSignal(), reason);
  }

  static timeout(ms: number): AbortSignal {
    const signal = new AbortSignal();
    setTimeout(() => abort(signal, new DOMException('The operation timed out', 'TimeoutError')), ms);
    return signal;
  }

  static any(signals: Iterable<AbortSignal>): AbortSignal {
    const signal = new AbortSignal();
    for (const each of signals) {
      if (each.aborted) return abort(signal, each.reason);
      each.addEventListener('abort', () => abort(signal, each.reason));
    }
    return signal;
  }

  throwIfAborted(): void {
    if (this.aborted) throw this.reason;
  }
}

export class AbortController {
  readonly signal = new AbortSignal();

  abort(reason?: unknown): void {
    abort(this.signal, reason);
  }
}
