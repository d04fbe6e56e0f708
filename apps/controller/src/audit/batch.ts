import type { JsonObject } from '@tokenward/contracts';
import type { AuditHour, AuditName } from '@tokenward/database';
import type { Link } from './chain.js';
import { countHours } from './hours.js';
import { isId, namesGiven } from './names.js';

/** All that one append writes. What is not in a link is derived from it, so that reading stays quick at any size. */
export interface Batch {
  events: (Link & { actor: string | null; personal: string })[];
  heads: Link[];
  names: AuditName[];
  hours: AuditHour[];
}

export function batchOf(links: Link[], hours: AuditHour[]): Batch {
  const parsed = links.map((link) => ({ ...link, details: JSON.parse(link.details) as JsonObject }));
  return {
    events: links.map((link, index) => {
      const { actor, personal } = parsed[index]?.details ?? {};
      return Object.assign(
        { actor: isId(actor) ? actor : null, personal: isId(personal) ? personal : '' },
        link,
      );
    }),
    heads: [...new Map(links.map((last) => [last.workspace_id, last])).values()],
    names: parsed.flatMap(({ workspace_id, type, details }) =>
      namesGiven(type, details).map(([id, name]) => ({ workspace_id, id, name })),
    ),
    hours: countHours(parsed, hours),
  };
}
