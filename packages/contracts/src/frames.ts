import { type Authorization, isAuthorization, type RequestKind, type TextInputKind } from './contract.js';
import type { JsonObject } from './json.js';

// The JSON lines that Team and an Action exchange: one invocation in, `fetch` exchanges, one terminal frame out.

export type HeaderPairs = [name: string, value: string][];

/** A message of the contract's catalog, with the values of its placeholders. */
export interface MessageRef {
  message: string;
  params: Record<string, string | number>;
}

export interface RequestOption<Copy = MessageRef> {
  value: string;
  label: Copy;
  description: Copy | null;
}

/** What an Action asks of a person. `Copy` is `string` once the messages are rendered. */
export type RequestMembers<Copy = MessageRef> = { title: Copy; description: Copy } & (
  | { kind: Authorization }
  | {
      kind: TextInputKind;
      label: Copy;
      required: boolean;
      placeholder: Copy | null;
      min_length: number;
      max_length: number;
      /** Set for `input:password`, and only for it. */
      stored_input?: string;
    }
  | { kind: 'input:select' | 'input:choice'; label: Copy; required: boolean; options: RequestOption<Copy>[] }
  | {
      kind: 'input:choices';
      label: Copy;
      required: boolean;
      options: RequestOption<Copy>[];
      min_selections: number;
      max_selections: number;
    }
);

/** A request with its place among the operation's requests. */
export type HumanRequest<Copy = MessageRef> = RequestMembers<Copy> & {
  ordinal: number;
  /** The SHA-256 hex of the request's canonical JSON without this member. */
  fingerprint: string;
};

export interface Answer {
  kind: RequestKind;
  ordinal: number;
  fingerprint: string;
  value: true | string | string[];
}

/** The authorization that a person has given among these answers. */
export function authorizationIn(answers: readonly Answer[]): Authorization | null {
  return answers.map(({ kind }) => kind).find(isAuthorization) ?? null;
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

export type ActionFrame = FetchFrame | TerminalFrame;
