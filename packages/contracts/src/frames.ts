import {
  type Authorization,
  type Format,
  isAuthorization,
  type RequestKind,
  type TextInputKind,
} from './contract.js';
import type { JsonObject } from './json.js';

// The JSON lines that Team and an Action exchange. After the invocation they take turns: the Action runs until it can
// only wait, and Team then delivers one reply or one timer. So the same deliveries give the same run.

export type HeaderPairs = [name: string, value: string][];

/** A message of the contract's catalog, with the values of its placeholders. */
export interface MessageRef {
  message: string;
  params: Record<string, string | number>;
}

/** Reviewed wording or, in format 2, the Action's own. */
export type Wording = MessageRef | string;

export interface RequestOption<Copy = Wording> {
  value: string;
  label: Copy;
  description: Copy | null;
}

/** What an Action asks of a person. `Copy` is `string` once the messages are rendered. */
export type RequestMembers<Copy = Wording> = { title: Copy; description: Copy } & (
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
export type HumanRequest<Copy = Wording> = RequestMembers<Copy> & {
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

/** The first line that an Action gets. */
export interface StartFrame extends InvocationFrame {
  format: Format;
  /** Set if the run must be repeatable: its randomness comes from `seed`, in hex, and only a delivery moves its clock. */
  repeatable?: { seed: string; now: number };
}

/** Begins a call. Calls are numbered from 0, in the order of their frames. */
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
export type FetchReply =
  { status: number; headers: HeaderPairs; body: string } | { error: FetchErrorCode; reason?: string };

/** Ends the Action's turn. `ms` is how far off its earliest timer is. */
export interface WaitFrame {
  type: 'wait';
  ms?: number;
}

/** The answer to a wait: a call's reply, or with no `call`, the timer. */
export interface Delivery {
  /** The time of day, in milliseconds since the epoch. It leaps over the time that a person took. */
  now: number;
  /** How long the Action has waited in all. Timers go by this. */
  elapsed: number;
  call?: number;
  reply?: FetchReply;
}

export interface DescribeFrame {
  type: 'describe';
  text: string;
}

/** A file that the result may hold. `content` is base64. */
export interface FileFrame {
  type: 'file';
  name: string;
  content: string;
}

/** The text whose SHA-256 begins with the id of a result's file. */
export function fileIdentity(operationId: string, { name, content }: Omit<FileFrame, 'type'>): string {
  return `${operationId}\n${name}\n${content}`;
}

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

/** What an Action may send during its turn. None is answered by itself. */
export type Notice = FetchFrame | DescribeFrame | FileFrame;

export type ActionFrame = Notice | WaitFrame | TerminalFrame;
