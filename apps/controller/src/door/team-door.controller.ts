import { Body, Controller, Post } from '@nestjs/common';
import type { AttemptGrant, ControllerTeamDoor as Door, Grant } from '@tokenward/contracts';
import { Database } from '@tokenward/database';
import { type Admitted, closed } from '@tokenward/schemas';
import { aboutOperation, fits, Problem } from '@tokenward/service';
import { verifyGrant } from '@tokenward/signing';
import Type from 'typebox';
import { FileId } from '../files/files.api.js';
import { Uuid } from '../http/shapes.js';
import { fileOf } from '../operations/columns.js';
import { Journal } from '../operations/journal.js';
import { Settings } from '../settings.js';

const grant = Type.String();

/** What Team may ask of the Controller, each time with a grant. */
@Controller('team')
export class TeamDoorController {
  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly journal: Journal,
  ) {}

  @Post('package')
  async package(
    @Body(fits(closed({ grant }))) body: Door['/team/package']['body'],
  ): Promise<Door['/team/package']['reply']> {
    const { workspace_id, digest } = await this.verify(body.grant);
    const row = await this.db.package.findUnique({
      where: { workspace_id_digest: { workspace_id, digest } },
    });
    if (!row) throw new Problem('not_found', 'There is no such package.');
    const contract = row.admitted === null ? undefined : (JSON.parse(row.admitted) as Admitted).contract;
    return { archive: Buffer.from(row.archive).toString('base64'), contract };
  }

  @Post('file')
  async file(
    @Body(fits(closed({ grant, id: FileId }))) body: Door['/team/file']['body'],
  ): Promise<Door['/team/file']['reply']> {
    const granted = await this.verifyAttempt(body.grant);
    const content = await this.contentOf(body.id, granted).catch(aboutOperation(granted.operation_id));
    if (!content) throw new Problem('not_found', 'The grant opens no such file.');
    return { base64: Buffer.from(content).toString('base64') };
  }

  @Post('claim')
  async claim(
    @Body(fits(closed({ grant, runner_id: Uuid, keyed: Type.Boolean() }))) body: Door['/team/claim']['body'],
  ): Promise<Door['/team/claim']['reply']> {
    const granted = await this.verifyAttempt(body.grant);
    const claim = this.journal.claim(granted, body.runner_id, body.keyed);
    return { claimed: await claim.catch(aboutOperation(granted.operation_id)) };
  }

  /** Only the operation's own file, and only once a person has authorized it. */
  private async contentOf(
    id: string,
    { workspace_id, operation_id, authorization }: AttemptGrant,
  ): Promise<Uint8Array | undefined> {
    const operation = await this.db.operation.findUnique({
      where: { workspace_id, id: operation_id },
      select: { file: true },
    });
    if (authorization === null || operation === null || fileOf(operation)?.id !== id) return undefined;
    return (await this.db.file.findUnique({ where: { workspace_id, id } }))?.content;
  }

  private async verify(token: string): Promise<Grant> {
    const verified = await verifyGrant(token, this.settings.grantPublicKey);
    if (!verified) throw new Problem('invalid_grant', 'The grant is forged or has expired.');
    return verified;
  }

  private async verifyAttempt(token: string): Promise<AttemptGrant> {
    const verified = await this.verify(token);
    if (verified.purpose !== 'attempt')
      throw new Problem('invalid_grant', 'The grant is not for an attempt.');
    return verified;
  }
}
