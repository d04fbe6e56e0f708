import type { Caller } from '../platform/http/caller.js';

/** A chain, and how much of it is shown. With `person`, other people's personal events are left out. */
export interface Reader {
  chain: string;
  person?: string;
}

export function readerOf(caller: Caller): Reader {
  const { workspace: chain } = caller;
  const seesAll =
    caller.kind === 'person' ? caller.roles.get(chain) === 'owner' : caller.credential === 'audit';
  return seesAll ? { chain } : { chain, person: caller.id };
}
