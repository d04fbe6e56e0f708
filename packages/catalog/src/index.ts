export * from './dead-token.js';
export * from './load.js';
export * from './provider.js';
