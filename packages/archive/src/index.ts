export { digestProject, textOf } from './contents.js';
export { readProject } from './folder.js';
export { MAX_ARCHIVE_BYTES, packProject, unpackProject } from './tarball.js';
