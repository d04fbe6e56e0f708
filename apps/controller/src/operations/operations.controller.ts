import { Body, Controller, Headers, Param, Query, Res } from '@nestjs/common';
import { isLive } from '@tokenward/contracts';
import type { Operation as Row } from '@tokenward/database';
import { Problem } from '@tokenward/service';
import type { FastifyReply } from 'fastify';
import { type Caller, From, type PersonCaller } from '../http/caller.js';
import { languageOf } from '../http/language.js';
import { listOf, type Page, page } from '../http/paging.js';
import { Route, WORKSPACE } from '../http/route.js';
import { AnyObject } from '../http/shapes.js';
import { Answers } from './answers.js';
import { Intake } from './intake.js';
import { Journal } from './journal.js';
import {
  NewOperation,
  Operation,
  OperationQuery,
  OperationSummary,
  Response,
  Settlement,
} from './operations.api.js';
import { Operations } from './operations.js';
import { Settlements } from './settlements.js';

const OPERATION = `${WORKSPACE}/operations/:id`;
const LONGEST_WAIT_S = 120;
const PREFER = {
  Prefer: `\`wait=SECONDS\` holds the reply, for ${LONGEST_WAIT_S} s at most, while the operation is queued or running. The status is 202 if it still is.`,
};

interface OperationPath {
  workspace: string;
  id: string;
}

@Controller()
export class OperationsController {
  constructor(
    private readonly intake: Intake,
    private readonly journal: Journal,
    private readonly operations: Operations,
    private readonly answers: Answers,
    private readonly settlements: Settlements,
  ) {}

  @Route('POST', `${WORKSPACE}/operations`, {
    who: 'either',
    summary: 'Call an Action',
    headers: { ...PREFER, 'Idempotency-Key': 'The same key from the same caller gives the same operation.' },
    body: NewOperation,
    reply: Operation,
  })
  async create(
    @From() caller: Caller,
    @Param('workspace') workspace: string,
    @Body() body: NewOperation,
    @Headers('idempotency-key') key: string | undefined,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Operation> {
    if (key !== undefined && !/^[ -~]{1,255}$/.test(key)) {
      throw new Problem('invalid_request', 'Idempotency-Key must be 1 to 255 ASCII characters.');
    }
    return this.replyWith(
      caller,
      await this.intake.accept(caller, workspace, body, { idempotency_key: key }),
      reply,
    );
  }

  @Route('GET', `${WORKSPACE}/operations`, {
    who: 'either',
    summary: 'List operations, newest first',
    query: OperationQuery,
    reply: listOf(OperationSummary),
  })
  list(
    @From() caller: Caller,
    @Param('workspace') workspace: string,
    @Query() query: OperationQuery,
  ): Promise<Page<OperationSummary>> {
    return page(
      query.limit,
      (take) => this.operations.list(caller, workspace, query, take),
      ({ id }) => id,
    );
  }

  @Route('GET', OPERATION, { who: 'either', summary: 'Read an operation', headers: PREFER, reply: Operation })
  async read(
    @From() caller: Caller,
    @Param() { workspace, id }: OperationPath,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Operation> {
    return this.replyWith(caller, await this.operations.find(caller, workspace, id), reply);
  }

  @Route('POST', `${OPERATION}/cancel`, {
    who: 'either',
    summary: 'Cancel an operation, unless it has begun to write',
    reply: Operation,
  })
  async cancel(@From() caller: Caller, @Param() { workspace, id }: OperationPath): Promise<Operation> {
    await this.operations.find(caller, workspace, id);
    await this.journal.cancel(
      { id },
      `It was cancelled by ${caller.kind === 'agent' ? 'the agent' : 'a person'}.`,
    );
    return this.operations.view(await this.operations.find(caller, workspace, id), 'en');
  }

  @Route('POST', `${OPERATION}/response`, {
    who: 'present',
    summary: "Answer or deny an operation's request",
    headers: PREFER,
    body: Response,
    reply: Operation,
  })
  async respond(
    @From() caller: PersonCaller,
    @Param() { workspace, id }: OperationPath,
    @Body() body: Response,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Operation> {
    const row = await this.operations.find(caller, workspace, id);
    return this.replyWith(caller, await this.answers.respond(caller, row, body), reply);
  }

  @Route('POST', `${OPERATION}/challenge`, {
    who: 'present',
    summary: 'Get the WebAuthn options for a passkey request',
    reply: AnyObject,
  })
  async challenge(@From() caller: PersonCaller, @Param() { workspace, id }: OperationPath): Promise<object> {
    return this.answers.challenge(caller, await this.operations.find(caller, workspace, id));
  }

  @Route('POST', `${OPERATION}/settlement`, {
    who: 'present',
    summary: "Say whether an uncertain operation's write happened",
    body: Settlement,
    reply: Operation,
  })
  async settle(
    @From() caller: PersonCaller,
    @Param() { workspace, id }: OperationPath,
    @Body() body: Settlement,
  ): Promise<Operation> {
    const row = await this.operations.find(caller, workspace, id);
    return this.operations.view(await this.settlements.settleByHand(row, body, caller.id), 'en');
  }

  private async replyWith(caller: Caller, row: Row, reply: FastifyReply): Promise<Operation> {
    const seconds = Number(/\bwait\s*=\s*"?(\d+)/i.exec(String(reply.request.headers.prefer))?.[1] ?? 0);
    const latest = await this.operations.wait(caller, row, Math.min(seconds, LONGEST_WAIT_S) * 1000);
    reply.status(isLive(latest.status) ? 202 : 200);
    return this.operations.view(latest, languageOf(reply.request));
  }
}
