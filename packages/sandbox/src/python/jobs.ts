import { ATTEMPT_LIMITS, type Format } from '@tokenward/contracts';
import Type from 'typebox';
import { converse, send } from '../conversation.js';
import { GuestError } from '../errors.js';
import { failureError, frameParser, parseFailure, readFrame } from '../frames.js';
import type { Guest } from '../runtime.js';

/** What a child is told before it locks itself into `root`. `python/jobs.py` has a function for each but `keep`. */
export type Job = { root: string } & (
  | { job: 'attempt'; module: string; event_loop: boolean; prints: boolean; traceback: boolean }
  | { job: 'describe'; format: Format }
  | { job: 'compile'; sources: string[]; background: boolean }
  | { job: 'keep' }
  | { job: 'self_test'; canary: string }
);

const MAX_REPORT_BYTES = 32 * 2 ** 20;

const REPORT_FRAMES = {
  progress: frameParser('progress', { file: Type.String({ maxLength: 4096 }) }),
  report: frameParser('report', { report: Type.Unknown() }),
  failure: parseFailure,
};
type ReportFrame = Extract<
  ReturnType<(typeof REPORT_FRAMES)[keyof typeof REPORT_FRAMES]>,
  { ok: true }
>['value'];

/** The kernel's limit is for threads that spin while the clock stands still. */
export const cpuSecondsFor = (ownTimeMs: number): number => Math.ceil(ownTimeMs / 1000) + 1;

export function assign(child: Guest, job: Job, ownTimeMs: number): void {
  send(child, { ...job, cpu_seconds: cpuSecondsFor(ownTimeMs) });
}

interface ReportOptions {
  ownTimeMs?: number;
  onProgress?(file: string): void;
}

/** Runs a job that ends in a report. */
export function report(
  child: Guest,
  job: Job,
  { ownTimeMs = ATTEMPT_LIMITS[1].ownTimeMs, onProgress }: ReportOptions = {},
): Promise<unknown> {
  assign(child, job, ownTimeMs);
  return converse<unknown>(child, {
    deadline: Infinity,
    ownTimeMs,
    maxFrameBytes: MAX_REPORT_BYTES,
    oversized: () =>
      new GuestError('invalid_result', `The report is larger than ${MAX_REPORT_BYTES / 2 ** 20} MiB.`),
    onFrame(line) {
      const frame = readFrame<ReportFrame>(line, REPORT_FRAMES);
      if (frame.type === 'failure') throw failureError(frame.failure);
      if (frame.type === 'report') return { outcome: frame.report };
      onProgress?.(frame.file);
      return undefined;
    },
  });
}
