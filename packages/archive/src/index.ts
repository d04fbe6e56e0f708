export { digestProject, textOf } from './contents.js';
export { type LibraryFolder, readProject, withLibraries } from './folder.js';
export { isIgnored } from './intake.js';
export { MAX_ARCHIVE_BYTES, packProject, unpackProject } from './tarball.js';
