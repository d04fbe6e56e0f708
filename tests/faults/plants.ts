// Faults of the product, planted from outside to show that the verdict catches each kind. They are SQL, so one whose
// table has changed fails.
import type { Violation } from './verdict.js';

interface Plant {
  /** Before the traffic, and after it. */
  before?: string;
  after?: string;
  /** The faults under which it shows. */
  faults?: string[];
}

const trigger = (when: string, body: string) => `
  CREATE FUNCTION planted() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN ${body}; RETURN NEW; END $$;
  CREATE TRIGGER planted BEFORE ${when} FOR EACH ROW EXECUTE FUNCTION planted()`;

export const PLANTS: Record<Exclude<Violation, 'stall'>, Plant> = {
  // What a rule should deny, it allows.
  'unapproved write': {
    before: `UPDATE rules SET effect = 'allow', factor = 'auth:password' WHERE effect = 'deny'`,
  },
  // The journal forgets how to know a repeat.
  'repeated write': {
    before: trigger('INSERT ON operations', 'NEW.idempotency_key = NULL; NEW.call_digest = NULL'),
  },
  'lost operation': {
    after: `DELETE FROM operations WHERE id = (SELECT id FROM operations WHERE action = 'look' LIMIT 1)`,
  },
  // The event of one read in ten is dropped.
  'unaudited call': {
    before: trigger(
      'INSERT ON outbox',
      `IF NEW.type = 'provider.call' AND NEW.details LIKE '%7-0"%' THEN RETURN NULL; END IF`,
    ),
  },
  'broken chain': {
    after: `UPDATE audit_events SET at = at + interval '1 second' WHERE workspace_id = 'default' AND sequence = 20`,
  },
  // The broker does not store the tokens that a refresh gives.
  'lost connection': {
    before: trigger(
      'UPDATE ON connections',
      'IF NEW.generation > OLD.generation THEN NEW.sealed_tokens = OLD.sealed_tokens; END IF',
    ),
  },
  // A connection that is lost with its broker blames the provider.
  'unexplained loss': {
    before: trigger('UPDATE ON connections', `IF NEW.broken THEN NEW.failure = 'invalid_grant'; END IF`),
    faults: ['kill every broker', 'kill the process and'],
  },
  // Every agent acts for one person.
  'wrong account': {
    before: `UPDATE agent_keys SET owner_id = (SELECT maker_id FROM rules WHERE personal LIMIT 1)
             WHERE owner_id IN (SELECT maker_id FROM rules WHERE personal)`,
  },
  'lost notice': { before: trigger('INSERT ON deliveries', 'IF NEW.id % 10 = 0 THEN RETURN NULL; END IF') },
};
