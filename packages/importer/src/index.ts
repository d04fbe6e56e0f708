export { ImportError } from './error.js';
export { writeProject } from './folder.js';
export { idOf } from './ids.js';
export { importOpenApi, type OpenApiImport } from './openapi/import.js';
export { MAX_DESCRIPTION_BYTES } from './openapi/read.js';
export { jsonFile } from './project.js';
export { importMcp, type McpImport, serverUrlOf } from './mcp/import-mcp.js';
export { publicText } from './text.js';
