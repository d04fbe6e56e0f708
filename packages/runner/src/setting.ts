import type { InvocationFrame, OperationRecord, ProjectLanguage, WriteState } from '@tokenward/contracts';
import type { CallContext, GuardedClient, Reply } from '@tokenward/egress';
import type { Attempt, Program } from '@tokenward/sandbox';
import type { AttemptHost } from './host.js';

/** An attempt's share of Team, which it lends to others while it only waits. */
export interface Slot {
  /** Gives the event's value once the attempt may run again. */
  wait<T>(event: Promise<T>, park?: () => Promise<boolean>): Promise<T>;
  /** Counts bytes that are held for the attempt. If it gives a promise, no more may be taken in until that resolves. */
  count(bytes: number): Promise<void> | undefined;
  /** From when this resolves, the slot is lent no more. */
  keep(): Promise<void>;
}

export interface AttemptSetting extends CallContext, Pick<Attempt, 'onPrint' | 'onTraceback'> {
  program: Program;
  language: ProjectLanguage;
  invocation: InvocationFrame;
  client: Pick<GuardedClient, 'send'>;
  /** Where a reply's status does not tell what became of a write, as in JSON-RPC. */
  protocol?: { stateAfter(reply: Reply): WriteState; explain(reply: Reply): string };
  host: AttemptHost;
  slot?: Slot;
  /** In milliseconds since the epoch. Nothing is sent after it. */
  deadline: number;
  /** Secret, and the same in every attempt of one operation. */
  seed: string;
  record?: OperationRecord;
  /** Whether the attempt's end brings its prints and stack, in place of `onPrint` and `onTraceback`. */
  keepsLog?: boolean;
  /** Once aborted, a plan is left between two writes, for another attempt to go on with. */
  stopping?: AbortSignal;
}
