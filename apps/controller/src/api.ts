// The shapes of the public API, for its clients. OpenAPI gives them the same names.
export * from './assistants/assistants.api.js';
export * from './audit/audit.api.js';
export * from './files/files.api.js';
export * from './keys/keys.api.js';
export * from './operations/operations.api.js';
export * from './people/people.api.js';
export * from './providers/providers.api.js';
