export * from './audit-hash.js';
export * from './grants.js';
export * from './messages.js';
export * from './vault.js';
