export { FILE_SCHEMA } from './action.js';
export { admit, forAdmission, type Admitted, type Locator } from './admit.js';
export { type BodyTest, compileBodySchema } from './body-schema.js';
export * from './canonical.js';
export { admitData } from './data.js';
export { withDefaults } from './defaults.js';
export {
  assistantIdProblem,
  hostOfUrl,
  ID_RULE,
  isDomain,
  isId,
  isMediaType,
  LONGEST_ASSISTANT_ID,
  MAX_ID_LENGTH,
} from './formats.js';
export { jsonProblem } from './json.js';
export { parseJsonFile } from './json-file.js';
export { inspectLayout, type Layout, readLayout } from './layout.js';
export { librariesOf } from './libraries.js';
export { type Language, LANGUAGES } from './locales.js';
export { type CatalogView, inspectManifest, readManifest, specOf } from './manifest.js';
export { buildMessages, translationProblem } from './messages.js';
export { packageFault } from './package-limits.js';
export * from './parser.js';
export { patternChecker } from './pattern.js';
export { foldName, isPlainForm, plainJson, plainType } from './plain-json.js';
export { own, resolvePointer } from './pointer.js';
export { serverUrlProblem, toolNameProblem } from './remote-tool.js';
export { MAX_DIAGNOSTICS, suggest } from './report.js';
export { mendSlips } from './slips.js';
export { isTable } from './shape.js';
export { decode, encodingProblem, legible, quote, visible } from './text.js';
export { TIDY } from './tidy.js';
export { validateValue } from './value.js';
export * from './request.js';
export { parsePrivateHosts } from './private-hosts.js';
