import type { Context } from '@tokenward/sdk';
import { Refusal } from './api.js';
import { type DnsRecord, getRecord, type KnownRecord } from './records.js';

export interface Written {
  /** After `refused`, nothing has changed. */
  outcome: 'done' | 'refused';
  /** The record as it is now, or as it was before it was deleted. */
  record?: DnsRecord;
  /** Why it was refused. */
  reason?: string;
}

/** A definite no is a result, so that the agent can tell it from a fault. */
export async function written(write: () => Promise<DnsRecord>): Promise<Written> {
  try {
    return { outcome: 'done', record: await write() };
  } catch (error) {
    if (error instanceof Refusal) return { outcome: 'refused', reason: error.message };
    throw error;
  }
}

/** A person is asked before any call, in the caller's words. This makes sure that the id is the record they were shown. */
export async function confirmed(ctx: Context, zoneId: string, known: KnownRecord): Promise<DnsRecord> {
  const record = await getRecord(ctx, zoneId, known.id);
  const differs = (['name', 'type', 'content'] as const).find((field) => record[field] !== known[field]);
  if (differs) throw new Refusal(`The record with this id has another ${differs}. Read it again.`);
  return record;
}

/** `dnsName` takes no asterisk, so a wildcard gets a template of its own, which is given the rest of the name. */
export const isWildcard = (name: string): boolean => name.startsWith('*.');
export const withoutWildcard = (name: string): string => name.replace(/^\*\./, '');
