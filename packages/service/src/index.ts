import 'reflect-metadata';

export { aboutOperation } from './about-operation.js';
export * from './app.js';
export * from './door-client.js';
export * from './door.js';
export * from './env.js';
export * from './log.js';
export * from './metrics.js';
export * from './problem.js';
export * from './process.js';
export * from './script.js';
