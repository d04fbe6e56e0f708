export * from './attempt.js';
export * from './host.js';
export type { AttemptSetting, Slot } from './setting.js';
export { templateProgram } from './template/program.js';
