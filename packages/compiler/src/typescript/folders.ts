// The compiler sees four made-up folders. No name that an Assistant writes becomes a path on disk.
export const PROJECT = '/project/';
export const NODE_MODULES = '/node_modules/';
export const SDK = '/sdk/';
export const LIB = '/lib/';
