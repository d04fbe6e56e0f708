// What the SDK shares with the server. The SDK's build copies this file and those that it names, so they may import
// only each other.
export * from './answers.js';
export * from './contract.js';
export * from './frames.js';
export * from './json.js';
export * from './limits.js';
export * from './value-schema.js';
