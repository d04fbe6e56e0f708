// The shapes of the public API, for its clients.
export type * from './assistants/assistants.api.js';
export type * from './audit/audit.api.js';
export type * from './files/files.api.js';
export type * from './keys/keys.api.js';
export type * from './operations/operations.api.js';
export type * from './people/people.api.js';
export type * from './providers/providers.api.js';
