export * from './attempt.js';
export * from './host.js';
