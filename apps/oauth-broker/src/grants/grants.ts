import type { KeyObject } from 'node:crypto';
import type { AttemptGrant } from '@tokenward/contracts';
import { Problem } from '@tokenward/service';
import { verifyGrant } from '@tokenward/signing';

export class Grants {
  constructor(private readonly publicKey: KeyObject) {}

  /** Only the Controller's permission to run an attempt opens a credential. */
  async attempt(token: string): Promise<AttemptGrant> {
    const grant = await verifyGrant(token, this.publicKey);
    if (grant?.purpose === 'attempt') return grant;
    throw new Problem('invalid_grant', 'The grant is forged, has expired or is not for an attempt.');
  }
}
