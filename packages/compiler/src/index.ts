export { compile, type CompileContext } from './compile.js';
