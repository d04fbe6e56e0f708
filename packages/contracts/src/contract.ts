import type { Template } from './template.js';
import type { ObjectSchema } from './value-schema.js';

/** A manifest's `spec`, and its contract's `version`. */
export type Format = 1 | 2;

/** The weakest first. */
export const AUTHORIZATIONS = ['approval', 'auth:password', 'auth:totp', 'auth:passkey'] as const;
export type Authorization = (typeof AUTHORIZATIONS)[number];

const TEXT_INPUT_KINDS = ['input:text', 'input:textarea', 'input:password', 'input:phone'] as const;
export type TextInputKind = (typeof TEXT_INPUT_KINDS)[number];

export const REQUEST_KINDS = [
  ...AUTHORIZATIONS,
  ...TEXT_INPUT_KINDS,
  'input:select',
  'input:choice',
  'input:choices',
] as const;
export type RequestKind = (typeof REQUEST_KINDS)[number];

export function isAuthorization(kind: string): kind is Authorization {
  return (AUTHORIZATIONS as readonly string[]).includes(kind);
}

export function strongest(kinds: readonly Authorization[]): Authorization {
  return AUTHORIZATIONS.findLast((kind) => kinds.includes(kind)) ?? 'approval';
}

export type Binding = { source: 'operation_id' } | { source: 'input'; pointer: string };

export interface Verifier {
  action: string;
  /** By the verifier's own input names. */
  input: Record<string, Binding>;
  /** JSON pointers into the verifier's result. */
  outcome: string;
  result: string;
}

export interface Idempotency {
  /** One of the allowed hosts. */
  provider: string;
  key: { location: 'header' | 'query' | 'body'; name: string };
  scope: 'account' | 'endpoint';
  retention_seconds: number;
  same_payload_required: boolean;
}

/** What a format 2 Action asks for in place of an attempt's usual limits. */
export interface DeclaredLimits {
  calls?: number;
  cpu_seconds?: number;
  seconds?: number;
}

export interface ActionContract {
  id: string;
  description: string;
  integrations: string[];
  stored_inputs: string[];
  /** The name of the parameter that takes a file, if there is one. In format 2 it may be absent or null. */
  input_files: string[];
  human_requests: RequestKind[];
  effect: 'read_only' | 'mutating';
  input_schema: ObjectSchema;
  output_schema: ObjectSchema;
  verifier?: Verifier;
  idempotency?: Idempotency;
  limits?: DeclaredLimits;
  /** Of an Action that has no code. */
  request?: Template;
}

export interface MessageParam {
  name: string;
  kind: 'integer' | 'domain' | 'dns_name' | 'identifier';
  /** For an integer, its digits. */
  max_length: number;
}

export interface Message {
  /** The SHA-256 hex of `msgid`. */
  id: string;
  msgid: string;
  max_length: number;
  params: MessageParam[];
}

export interface Contract {
  version: Format;
  actions: ActionContract[];
  messages: Message[];
}
