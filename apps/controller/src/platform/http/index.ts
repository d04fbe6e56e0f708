// What a feature needs to declare its routes.
export * from './caller.js';
export * from './language.js';
export * from './paging.js';
export * from './permissions.js';
export * from './prefer.js';
export * from './raw-body.js';
export * from './require.js';
export * from './route.js';
