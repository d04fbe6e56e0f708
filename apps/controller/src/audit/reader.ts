import type { Caller } from '../platform/http/caller.js';
import { may } from '../platform/http/permissions.js';

/** A chain, and how much of it is shown. With `person`, other people's personal events are left out. */
export interface Reader {
  chain: string;
  person?: string;
}

export function readerOf(caller: Caller): Reader {
  const { workspace: chain } = caller;
  return may(caller, 'workspace.oversee') ? { chain } : { chain, person: caller.id };
}
