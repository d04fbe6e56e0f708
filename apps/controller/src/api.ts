// The shapes of the public API, for its clients. OpenAPI gives them the same names.
export * from './assistants/assistants.schema.js';
export * from './audit/audit.schema.js';
export * from './connections/providers.schema.js';
export * from './identity/keys.schema.js';
export * from './identity/people.schema.js';
export * from './operations/files.schema.js';
export * from './operations/operations.schema.js';
