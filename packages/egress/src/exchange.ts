import type { HeaderPairs } from '@tokenward/contracts';
import { errors, type Dispatcher } from 'undici';
import { EgressError, systemCodeOf, tooLarge } from './error.js';
import type { Reply } from './messages.js';

/** Is told of each part of a body. If it gives a promise, the rest is not read until that resolves. */
export type Pace = (bytes: number) => Promise<void> | undefined;

/**
 * One request and its reply as it came. A bare dispatch follows no redirect and decodes nothing, and it tells
 * the moment before the first byte is written, which is what `sent` and the deadline depend on.
 */
export function exchange(
  dispatcher: Dispatcher,
  request: Dispatcher.DispatchOptions,
  timeoutMs: number,
  mostBytes: number,
  { signal, pace }: { signal?: AbortSignal; pace?: Pace },
): Promise<Reply> {
  if (!(timeoutMs > 0) || signal?.aborted) return Promise.reject(new EgressError('timed_out', false));

  return new Promise((resolve, reject) => {
    const deadline = performance.now() + timeoutMs;
    const chunks: Buffer[] = [];
    let size = 0;
    let status = 0;
    let headers: HeaderPairs = [];
    let onWire: Dispatcher.DispatchController | undefined;
    let failure: EgressError | undefined;

    const sent = () => onWire !== undefined;
    const timeOut = () => fail(new EgressError('timed_out', sent()));
    const timer = setTimeout(timeOut, timeoutMs);
    signal?.addEventListener('abort', timeOut);

    function stopWaiting(): void {
      clearTimeout(timer);
      signal?.removeEventListener('abort', timeOut);
    }

    function fail(error: EgressError): void {
      if (failure) return;
      failure = error;
      stopWaiting();
      reject(error);
      onWire?.abort(error);
    }

    dispatcher.dispatch(request, {
      onRequestStart(controller) {
        // On a busy event loop the connection can be ready before an overdue timer has fired.
        if (performance.now() >= deadline) timeOut();
        // undici can queue a request again after it has closed a connection itself.
        if (sent()) fail(new EgressError('unreachable', true));
        if (failure) controller.abort(failure);
        else onWire = controller;
      },
      onResponseStart(_controller, statusCode, fields) {
        status = statusCode;
        headers = Object.entries(fields).flatMap(([name, values = []]) =>
          [values].flat().map((value): [string, string] => [name, value]),
        );
      },
      onResponseData(controller, chunk) {
        size += chunk.length;
        if (size > mostBytes) return fail(tooLarge(mostBytes));
        chunks.push(chunk);
        const room = pace?.(chunk.length);
        if (!room) return;
        controller.pause();
        void room.then(() => controller.resume());
      },
      onResponseEnd() {
        stopWaiting();
        resolve({ status, headers, body: Buffer.concat(chunks) });
      },
      onResponseError(_controller, error) {
        fail(translate(error, sent()));
      },
    });
  });
}

function translate(error: Error, sent: boolean): EgressError {
  if (error instanceof EgressError) return error;
  if (error instanceof errors.InvalidArgumentError) return new EgressError('bad_request', sent);
  const malformed = error instanceof errors.HTTPParserError || error instanceof errors.HeadersOverflowError;
  return new EgressError(malformed && sent ? 'bad_reply' : 'unreachable', sent, systemCodeOf(error));
}
