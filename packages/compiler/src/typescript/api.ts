// Importing it as an ES module would make Node scan all 9 MB for its export names.
// eslint-disable-next-line @typescript-eslint/no-require-imports
import ts = require('typescript');

export { ts };
