export { GuestError, RuntimeUnavailableError, toOperationError } from './errors.js';
export type { Description } from './python/runtime.js';
export type { Attempt, Program, RuntimeStatus } from './runtime.js';
export { Sandbox, type SandboxOptions } from './sandbox.js';
export { afterWaiting } from './waiting.js';
