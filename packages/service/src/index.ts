import 'reflect-metadata';

export { aboutOperation } from './about-operation.js';
export * from './app.js';
export * from './internal-client.js';
export * from './internal-guard.js';
export * from './env.js';
export * from './log.js';
export * from './metrics.js';
export * from './problem.js';
export * from './process.js';
export * from './retry.js';
export * from './script.js';
export * from './tracing.js';
