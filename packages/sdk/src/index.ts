export {
  type Action,
  action,
  type Binding,
  type Declaration,
  fromInput,
  fromOperationId,
  type Idempotency,
  type Integer,
  type Limits,
  type Mutating,
  type VerificationOutcome,
  type Verifier,
} from './action.js';
export type { Context } from './context.js';
export { type File, FileContentWithheldError } from './file.js';
export type { FetchErrorCode, RequestKind } from './contracts/channel.js';
export { FetchError, type FetchOptions, type Method, type Response } from './http.js';
export { strictLoads } from './json.js';
export type {
  ChoiceRequest,
  ChoicesRequest,
  InputOption,
  InputRequest,
  RequestCopy,
  StoredInputRequest,
  TextRequest,
} from './requests.js';
export { dnsName, domain, identifier, integer, type Param, type Text, text } from './text.js';
