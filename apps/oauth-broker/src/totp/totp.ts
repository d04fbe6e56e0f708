import { Injectable } from '@nestjs/common';
import { Secret } from '@tokenward/contracts';
import { Database } from '@tokenward/database';
import { TOTP } from 'otpauth';
import type { BodyOf, ReplyOf } from '../internal-api.js';
import { type Place, Vault } from '@tokenward/signing';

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

  async confirm({
    person_id,
    code,
    events,
  }: BodyOf<'/controller/totp/confirm'>): Promise<ReplyOf<'/controller/totp/confirm'>> {
    const sealed_pending = (await this.db.totp.findUnique({ where: { person_id } }))?.sealed_pending;
    const last_step = this.#stepOf(code, person_id, sealed_pending);
    if (last_step === undefined) return { right: false };
    return this.db.change(async (tx, audit) => {
      const { count } = await tx.totp.updateMany({
        where: { person_id, sealed_pending },
        data: { last_step, sealed_secret: sealed_pending, sealed_pending: null },
      });
      if (count === 1) audit(...events);
      return { right: count === 1 };
    });
  }

  /** Only a later step than the last is accepted, so no code works twice, even when it is sent twice at once. */
  async check({
    person_id,
    code,
  }: BodyOf<'/controller/totp/check'>): Promise<ReplyOf<'/controller/totp/check'>> {
    const row = await this.db.totp.findUnique({ where: { person_id } });
    const last_step = this.#stepOf(code, person_id, row?.sealed_secret);
    if (last_step === undefined) return { right: false };
    const { count } = await this.db.totp.updateMany({
      where: { person_id, last_step: { lt: last_step } },
      data: { last_step },
    });
    return { right: count === 1 };
  }

  /** The time step of a right code. */
  #stepOf(code: string, person_id: string, sealed?: string | null): number | undefined {
    const token = code.replaceAll(' ', '');
    if (!sealed || !/^\d{6}$/.test(token)) return undefined;
    const totp = new TOTP({ secret: this.vault.open(totpPlace({ person_id }), sealed).reveal() });
    const timestamp = Date.now();
    const drift = totp.validate({ token, timestamp, window: 1 });
    return drift === null ? undefined : totp.counter({ timestamp }) + drift;
  }
}
