import { Body, Controller, Post } from '@nestjs/common';
import type { AttemptGrant, ControllerApiForTeam, Grant } from '@tokenward/contracts';
import { closed } from '@tokenward/schemas';
import { aboutOperation, fits, Problem } from '@tokenward/service';
import Type from 'typebox';
import { Archives } from '../assistants/archives.service.js';
import { Assistants } from '../assistants/assistants.service.js';
import { actionOf } from '../assistants/release.js';
import { AnyObject, Uuid } from '../platform/http/common.schema.js';
import { Settings } from '../platform/settings.js';
import { Attempts } from './attempts.service.js';
import { FileId } from './files.schema.js';

type BodyOf<Path extends keyof ControllerApiForTeam> = ControllerApiForTeam[Path]['body'];
type ReplyOf<Path extends keyof ControllerApiForTeam> = Promise<ControllerApiForTeam[Path]['reply']>;

const grant = Type.String();
const Part = closed({ grant, position: Type.Integer({ minimum: 0, maximum: 2 ** 20 }) });
const Claim = closed({ grant, runner_id: Uuid, write: AnyObject, events: Type.Array(AnyObject) });
const Reply = closed({ grant, runner_id: Uuid, outcome: AnyObject, events: Type.Array(AnyObject) });

/** The internal API, on its own port: what Team may ask of the Controller, each time with a grant. */
@Controller('team')
export class TeamController {
  constructor(
    private readonly settings: Settings,
    private readonly archives: Archives,
    private readonly assistants: Assistants,
    private readonly attempts: Attempts,
  ) {}

  @Post('package')
  async package(@Body(fits(closed({ grant }))) body: BodyOf<'/team/package'>): ReplyOf<'/team/package'> {
    return { parts: await this.archives.countParts(this.#verify(body.grant)) };
  }

  @Post('action')
  async action(@Body(fits(closed({ grant }))) body: BodyOf<'/team/action'>): ReplyOf<'/team/action'> {
    const granted = this.#verifyAttempt(body.grant);
    return { action: actionOf(await this.assistants.release(granted), granted.action) };
  }

  @Post('package-part')
  async packagePart(@Body(fits(Part)) body: BodyOf<'/team/package-part'>): ReplyOf<'/team/package-part'> {
    return { base64: (await this.archives.part(this.#verify(body.grant), body.position)).toString('base64') };
  }

  @Post('file')
  async file(@Body(fits(closed({ grant, id: FileId }))) body: BodyOf<'/team/file'>): ReplyOf<'/team/file'> {
    const granted = this.#verifyAttempt(body.grant);
    const content = await this.attempts.file(granted, body.id).catch(aboutOperation(granted.operation_id));
    if (!content) throw new Problem('not_found', 'The grant opens no such file.');
    return { base64: Buffer.from(content).toString('base64') };
  }

  @Post('claim')
  async claim(@Body(fits(Claim)) body: BodyOf<'/team/claim'>): ReplyOf<'/team/claim'> {
    const granted = this.#verifyAttempt(body.grant);
    return { claimed: await this.attempts.claim(granted, body).catch(aboutOperation(granted.operation_id)) };
  }

  @Post('record')
  async record(@Body(fits(closed({ grant }))) body: BodyOf<'/team/record'>): ReplyOf<'/team/record'> {
    const granted = this.#verifyAttempt(body.grant);
    return this.attempts.record(granted).catch(aboutOperation(granted.operation_id));
  }

  @Post('reply')
  async reply(@Body(fits(Reply)) body: BodyOf<'/team/reply'>): ReplyOf<'/team/reply'> {
    const granted = this.#verifyAttempt(body.grant);
    await this.attempts.storeReply(granted, body).catch(aboutOperation(granted.operation_id));
    return {};
  }

  @Post('report')
  async report(
    @Body(fits(closed({ report: AnyObject }))) body: BodyOf<'/team/report'>,
  ): ReplyOf<'/team/report'> {
    await this.attempts.end(body.report).catch(aboutOperation(body.report.operation_id));
    return {};
  }

  #verify(token: string): Grant {
    const verified = this.settings.grantKey.verify(token);
    if (!verified) throw new Problem('invalid_grant', 'The grant is forged or has expired.');
    if (verified.purpose === 'runtime') throw new Problem('invalid_grant', 'The grant is not for a package.');
    return verified;
  }

  #verifyAttempt(token: string): AttemptGrant {
    const verified = this.#verify(token);
    if (verified.purpose !== 'attempt')
      throw new Problem('invalid_grant', 'The grant is not for an attempt.');
    return verified;
  }
}
