export * from './database.js';
export * from './generated/enums.js';
export type * from './generated/client.js';
export { Prisma } from './generated/client.js';
export * from './migrate.js';
export * from './outage.js';
export * from './roles.js';
