import type { AttemptGrant } from '@tokenward/contracts';
import { Problem } from '@tokenward/service';
import type { PublicGrantKey } from '@tokenward/signing';

export class Grants {
  constructor(private readonly key: PublicGrantKey) {}

  /** Only the Controller's permission to run an attempt opens a credential. */
  attempt(token: string): AttemptGrant {
    const grant = this.key.verify(token);
    if (grant?.purpose === 'attempt') return grant;
    throw new Problem('invalid_grant', 'The grant is forged, has expired or is not for an attempt.');
  }
}
