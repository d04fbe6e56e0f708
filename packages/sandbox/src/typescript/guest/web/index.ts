import { addLazyGlobals } from '../lazy.js';
import { polyfills } from '../polyfills.js';
import { tagged } from '../tagged.js';
import { Blob, File } from './blob.js';
import { AbortController, AbortSignal, CustomEvent, Event, EventTarget } from './events.js';
import { fetch } from './fetch.js';
import { FormData } from './form-data.js';
import { Headers } from './headers.js';
import { Request } from './request.js';
import { Response } from './response.js';

const STREAMS = [
  'ReadableStream',
  'ReadableStreamDefaultReader',
  'WritableStream',
  'TransformStream',
  'ByteLengthQueuingStrategy',
  'CountQueuingStrategy',
];

const CLASSES = tagged({
  ...{ Request, Response, Headers, FormData, Blob, File },
  ...{ AbortController, AbortSignal, EventTarget, Event, CustomEvent },
});

export function addWebGlobals(): void {
  Object.assign(globalThis, CLASSES, { fetch, self: globalThis });
  addLazyGlobals(STREAMS, polyfills.webStreams);
}
