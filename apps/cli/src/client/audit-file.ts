import { createReadStream } from 'node:fs';
import type { AuditEntry, Verification } from '@tokenward/api';
import { canonicalJson } from '@tokenward/schemas';
import { auditHash } from '@tokenward/signing';
import type { Position } from '../audit-position.js';

const LONGEST_LINE = 4 * 1024 * 1024;

export type SavedHead = Required<Position>;

export interface Verdict extends Verification {
  problem?: string;
}

/** Why a sound chain of `events` does not continue the saved head. `hash` is its own at the head's sequence. */
export function headProblem(saved: SavedHead, events: number, hash: string | undefined): string | undefined {
  if (events < saved.sequence)
    return `The log ends at event ${events}, and the saved head is event ${saved.sequence}: its tail was cut off.`;
  return hash === saved.hash
    ? undefined
    : `Event ${saved.sequence} is not the saved head: the log was rewritten at or before it, or is another workspace's.`;
}

/** Rebuilds the chain of a JSON Lines export, a line in memory at a time. It needs no key. */
export async function verifyExport(path: string, saved?: SavedHead): Promise<Verdict> {
  let [events, hash, lineNumber] = [0, '', 0];
  let hashAtSaved: string | undefined;
  const verdict = (problem?: string, broken_at?: number): Verdict => ({
    ok: problem === undefined,
    events,
    head: `${events}:${hash}`,
    broken_at,
    problem,
  });

  for await (const raw of linesOf(path)) {
    lineNumber++;
    // This also takes off a byte order mark and a carriage return.
    const line = raw.trim();
    if (line === '') continue;
    const next = events + 1;
    const entry = readEntry(line);
    if (!entry)
      return verdict(
        `Line ${lineNumber} is not an event as \`audit export --format jsonl\` writes it.`,
        next,
      );
    if (entry.sequence > next)
      return verdict(
        `Event ${next} is missing: line ${lineNumber} holds event ${entry.sequence}. Only an owner's or an audit key's export is whole, as a member's leaves out other people's personal events. If an owner or an audit key made this one, it was changed.`,
        next,
      );
    if (entry.sequence !== next || entry.hash !== auditHash(entry.workspace, hash, next, entry))
      return verdict(`The export is broken at event ${next}, on line ${lineNumber}.`, next);
    [events, hash] = [next, entry.hash];
    if (events === saved?.sequence) hashAtSaved = hash;
  }
  if (events === 0) return verdict('The export holds no events.', 1);
  return verdict(saved && headProblem(saved, events, hashAtSaved));
}

/** A line must be just what its members spell, or an added or repeated member would pass outside the hash. */
function readEntry(line: string): (Omit<AuditEntry, 'details' | 'names'> & { details: string }) | undefined {
  try {
    const entry: AuditEntry = JSON.parse(line);
    const { id, sequence, type, at, operation_id, workspace, details, hash, ...added } = entry;
    if (Object.keys(added).length > 0 || JSON.stringify(entry) !== line) return undefined;
    return { id, sequence, type, at, operation_id, workspace, details: canonicalJson(details), hash };
  } catch {
    return undefined;
  }
}

/** Unlike `readline`, this bounds a line, and ends none at U+2028, which JSON text may hold. */
async function* linesOf(path: string): AsyncGenerator<string> {
  let rest = '';
  for await (const chunk of createReadStream(path, 'utf8')) {
    const lines = (rest + chunk).split('\n');
    rest = lines.pop() ?? '';
    yield* lines;
    if (rest.length > LONGEST_LINE) throw new Error(`${path} has a line too long to be an audit event.`);
  }
  yield rest;
}
