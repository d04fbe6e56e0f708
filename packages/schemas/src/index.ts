export * from './canonical.js';
export * from './parser.js';
