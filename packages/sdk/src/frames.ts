// The frames that Team and an Action exchange. This package is copied into projects, so it has its own copy of them.

export type Json = null | boolean | number | string | Json[] | JsonObject;

export interface JsonObject {
  [member: string]: Json;
}

export type Authorization = 'approval' | 'auth:password' | 'auth:totp' | 'auth:passkey';
export type TextInputKind = 'input:text' | 'input:textarea' | 'input:password' | 'input:phone';
export type RequestKind = Authorization | TextInputKind | 'input:select' | 'input:choice' | 'input:choices';

export type HeaderPairs = [name: string, value: string][];

/** A message of the contract's catalog, with the values of its placeholders. */
export interface MessageRef {
  message: string;
  params: Record<string, string | number>;
}

export interface RequestOption {
  value: string;
  label: MessageRef;
  description: MessageRef | null;
}

interface Field {
  label: MessageRef;
  required: boolean;
}

export type RequestMembers = { title: MessageRef; description: MessageRef } & (
  | { kind: Authorization }
  | (Field & {
      kind: TextInputKind;
      placeholder: MessageRef | null;
      min_length: number;
      max_length: number;
      stored_input?: string;
    })
  | (Field & { kind: 'input:select' | 'input:choice'; options: RequestOption[] })
  | (Field & {
      kind: 'input:choices';
      options: RequestOption[];
      min_selections: number;
      max_selections: number;
    })
);

export type HumanRequest = RequestMembers & { ordinal: number; fingerprint: string };

export interface Answer {
  kind: RequestKind;
  ordinal: number;
  fingerprint: string;
  value: true | string | string[];
}

export interface FileMetadata {
  name: string;
  media_type: string;
  size: number;
  sha256: string;
}

export interface InvocationFile extends FileMetadata {
  content: { type: 'withheld' } | { type: 'delivered'; base64: string };
}

export interface InvocationFrame {
  input: JsonObject;
  /** The ids, never the values, of the Stored Inputs that are held. */
  stored_inputs: string[];
  files: Record<string, InvocationFile>;
  operation_id: string;
  responses?: Answer[];
}

export interface FetchFrame {
  type: 'fetch';
  method: string;
  url: string;
  headers: HeaderPairs;
  /** Base64. */
  body?: string;
  timeout_ms?: number;
}

/** After `failed` the call may have reached the provider; after the others it has not. */
export type FetchErrorCode = 'refused' | 'credential-missing' | 'unavailable' | 'failed';

/** `body` is base64. */
export type FetchReply = { status: number; headers: HeaderPairs; body: string } | { error: FetchErrorCode };

export interface Failure {
  error_type: string;
  message: string;
  provider: string | null;
  http_status: number | null;
  response_excerpt: string | null;
  redacted: boolean;
  truncated: boolean;
}

export type TerminalFrame =
  | { type: 'result'; result: JsonObject }
  | { type: 'request'; request: HumanRequest }
  | { type: 'stored_input_rejected'; stored_input: string }
  | { type: 'failure'; failure: Failure };
