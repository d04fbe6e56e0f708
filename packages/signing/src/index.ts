export * from './grants.js';
export * from './messages.js';
