import { Injectable } from '@nestjs/common';
import { Secret } from '@tokenward/contracts';
import { Database } from '@tokenward/database';
import { TOTP } from 'otpauth';
import type { BodyOf, ReplyOf } from '../door.js';
import { type Place, Vault } from '../vault/vault.js';

export const totpPlace = ({ person_id }: { person_id: string }): Place => ['totps', person_id];

/** People's TOTP secrets stay in the vault, so the broker checks their codes. */
@Injectable()
export class Totp {
  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
  ) {}

  /** The secret in use stays so until a code confirms the new one. */
  async begin({
    person_id,
    label,
  }: BodyOf<'/controller/totp/begin'>): Promise<ReplyOf<'/controller/totp/begin'>> {
    const totp = new TOTP({ issuer: 'Tokenward', label });
    const sealed_pending = this.vault.seal(totpPlace({ person_id }), new Secret(totp.secret.base32));
    await this.db.totp.upsert({
      where: { person_id },
      create: { person_id, sealed_pending },
      update: { sealed_pending },
    });
    return { uri: totp.toString(), secret: totp.secret.base32 };
  }

  async check({
    person_id,
    code,
    pending,
  }: BodyOf<'/controller/totp/check'>): Promise<ReplyOf<'/controller/totp/check'>> {
    const row = await this.db.totp.findUnique({ where: { person_id } });
    const sealed = pending ? row?.sealed_pending : row?.sealed_secret;
    const token = code.replaceAll(' ', '');
    if (!sealed || !/^\d{6}$/.test(token)) return { right: false };
    const totp = new TOTP({ secret: this.vault.open(totpPlace({ person_id }), sealed).reveal() });
    const timestamp = Date.now();
    const drift = totp.validate({ token, timestamp, window: 1 });
    if (drift === null) return { right: false };

    // Only a later step than the last is accepted, so no code works twice, even when it is sent twice at once.
    const last_step = totp.counter({ timestamp }) + drift;
    const { count } = await this.db.totp.updateMany({
      where: { person_id, ...(pending ? { sealed_pending: sealed } : { last_step: { lt: last_step } }) },
      data: { last_step, ...(pending && { sealed_secret: sealed, sealed_pending: null }) },
    });
    return { right: count === 1 };
  }
}
