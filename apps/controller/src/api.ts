// The shapes of the public API. OpenAPI, and so the clients' generated types, give them these names.
export * from './assistants/assistants.schema.js';
export * from './assistants/imports.schema.js';
export * from './audit/audit.schema.js';
export * from './connections/connections.schema.js';
export * from './connections/providers.schema.js';
export * from './identity/keys.schema.js';
export * from './identity/people.schema.js';
export * from './identity/sso.schema.js';
export * from './lifecycle/endings.schema.js';
export * from './lifecycle/review.schema.js';
export * from './notices/notices.schema.js';
export * from './oauth/consent.schema.js';
export * from './operations/files.schema.js';
export * from './operations/operations.schema.js';
export * from './rules/rules.schema.js';
