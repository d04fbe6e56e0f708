/* eslint-disable @typescript-eslint/no-require-imports -- so that each runs at its first use, and not in every attempt */
// Other projects' versions of Node's modules. `build-guest.ts` says which package stands behind each name.
export const polyfills = {
  buffer: () => require('buffer') as typeof import('node:buffer'),
  events: () => require('events') as typeof import('node:events'),
  path: () => require('path') as typeof import('node:path'),
  stream: () => require('stream') as typeof import('node:stream'),
  stringDecoder: () => require('string_decoder') as typeof import('node:string_decoder'),
  url: () => require('url') as typeof import('node:url'),
  util: () => require('util') as typeof import('node:util'),
  webStreams: () => require('stream/web') as typeof import('node:stream/web'),
};
