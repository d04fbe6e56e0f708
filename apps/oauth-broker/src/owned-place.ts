import { SHARED } from '@tokenward/contracts';
import type { Place } from '@tokenward/signing';

/** A personal credential is sealed to its owner too, so that editing its row cannot hand it to anybody else. */
export function ownedPlace(place: Place, owner_id: string): Place {
  return owner_id === SHARED ? place : [...place, owner_id];
}
