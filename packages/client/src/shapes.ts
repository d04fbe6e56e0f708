// The parts of the API's replies that application code reads. They are written out here because this package is
// installed alone; tests/client/docs.spec.ts checks them against the API's own.

export type JsonObject = Record<string, unknown>;

export type OperationStatus =
  | 'queued'
  | 'running'
  | 'waiting'
  | 'succeeded'
  | 'failed'
  | 'denied'
  | 'expired'
  | 'cancelled'
  | 'uncertain'
  | 'partial';

export type WriteState = 'held' | 'sent' | 'rejected' | 'unknown' | 'skipped' | 'not_reached';
export type WriteCounts = Record<WriteState, number>;

export interface Write {
  id: string;
  method: string;
  url: string;
  title: string;
  state: WriteState;
  /** The provider's. */
  status?: number;
}

/** A plan or a question that waits for a person. */
export interface OperationRequest {
  kind: string;
  title: string;
  description: string;
  /** Where a person answers. It carries no authority. */
  url: string;
  expires_at: string;
  writes?: Write[];
}

export interface FileInfo {
  id: string;
  name: string;
  media_type: string;
  size: number;
  sha256: string;
}

/** One call of an Action. */
export interface Operation<Result = JsonObject> {
  id: string;
  assistant: string;
  action: string;
  status: OperationStatus;
  attempts: number;
  request?: OperationRequest;
  result?: Result;
  result_files?: FileInfo[];
  error?: { code: string; message: string };
  writes: Write[];
  write_counts: WriteCounts;
  created_at: string;
  updated_at: string;
}

export interface ActionInfo {
  assistant: string;
  id: string;
  description: string;
  effect: 'read_only' | 'mutating';
  input_schema: JsonObject;
  output_schema: JsonObject;
}

/** An RFC 9457 problem document. */
export interface Problem {
  status: number;
  code: string;
  detail: string;
  url?: string;
  pointer?: string;
}
