import { Body, Controller, Headers, Param, Query, Res, StreamableFile } from '@nestjs/common';
import { isLive } from '@tokenward/contracts';
import { Problem } from '@tokenward/service';
import type { FastifyReply } from 'fastify';
import { Flow } from '../identity/sso.schema.js';
import { Health } from '../platform/health.service.js';
import {
  type Caller,
  From,
  languageOf,
  listOf,
  LONGEST_WAIT_S,
  type PersonCaller,
  Route,
  waitMsOf,
} from '../platform/http/index.js';
import { AnyObject } from '../platform/http/common.schema.js';
import { Answers } from './answers.service.js';
import { Inbox } from './inbox.service.js';
import { Intake } from './intake.service.js';
import type { Operation as Known } from './operation.js';
import {
  Logs,
  NewOperation,
  Operation,
  OperationQuery,
  OperationSummary,
  ReadQuery,
  Response,
  Settlement,
} from './operations.schema.js';
import { Operations } from './operations.service.js';
import { Settlements } from './settlements.service.js';

const PREFER = {
  Prefer: `\`wait=SECONDS\` holds the reply, for ${LONGEST_WAIT_S} s at most, while the operation is queued or running. The status is 202 if it still is.`,
};
const Reply = Res({ passthrough: true });

@Controller()
export class OperationsController {
  constructor(
    private readonly health: Health,
    private readonly intake: Intake,
    private readonly operations: Operations,
    private readonly inbox: Inbox,
    private readonly answers: Answers,
    private readonly settlements: Settlements,
  ) {}

  @Route('POST W/operations', 'operations.call', {
    summary: 'Call an Action',
    headers: { ...PREFER, 'Idempotency-Key': 'The same key from the same caller gives the same operation.' },
    body: NewOperation,
    reply: Operation,
  })
  async create(
    @From() caller: Caller,
    @Body() body: NewOperation,
    @Reply reply: FastifyReply,
    @Headers('idempotency-key') key?: string,
  ) {
    if (key !== undefined && !/^[ -~]{1,255}$/.test(key))
      throw new Problem('invalid_request', 'Idempotency-Key must be 1 to 255 ASCII characters.');
    const accepted = await this.intake.accept(caller, body, { idempotency_key: key });
    return this.#waitFor(caller, accepted, reply).catch((error: unknown) => {
      const outage = this.health.explain(error);
      if (!outage) throw error;
      // A bare 503 says that nothing was begun, and the caller would call again.
      const detail = `${outage.message} The call was accepted as the operation ${accepted.id}. Read that, and do not call again.`;
      throw new Problem(outage.code, detail, { ...outage.members, operation_id: accepted.id });
    });
  }

  @Route('GET W/operations', 'operations.call', {
    summary: 'List operations, newest first',
    ...listOf(OperationSummary, OperationQuery),
  })
  list(@From() caller: Caller, @Query() query: OperationQuery) {
    return this.operations.list(caller, query);
  }

  @Route('GET W/inbox', 'own.read', {
    summary: 'Follow how many operations wait or are uncertain, as server-sent events',
  })
  watch(@From() person: PersonCaller, @Reply reply: FastifyReply) {
    // Or nginx would hold the events back.
    reply.header('x-accel-buffering', 'no');
    return new StreamableFile(this.inbox.watch(person), { type: 'text/event-stream' });
  }

  @Route('GET W/operations/:id', 'operations.call', {
    summary: 'Read one',
    headers: {
      Prefer: `${PREFER.Prefer} If it waits for a person, the reply is held until that has changed too.`,
    },
    query: ReadQuery,
    reply: Operation,
  })
  async read(
    @From() caller: Caller,
    @Param('id') id: string,
    @Query() { seen }: ReadQuery,
    @Reply reply: FastifyReply,
  ) {
    const known = await this.operations.find(caller, id);
    return this.#waitFor(
      caller,
      known,
      reply,
      Number(seen ?? (known.status === 'waiting' ? known.attempt : 0)),
    );
  }

  @Route('GET W/operations/:id/logs', 'own.read', {
    summary: 'Read what a format 2 Action printed, and the stack of its failure',
    reply: Logs,
  })
  logs(@From() person: PersonCaller, @Param('id') id: string) {
    return this.operations.logs(person, id);
  }

  @Route('POST W/operations/:id/cancel', 'operations.call', {
    summary: 'Cancel an operation. One that is sending a plan stops before its next write',
    reply: Operation,
  })
  async cancel(@From() caller: Caller, @Param('id') id: string, @Reply reply: FastifyReply) {
    return this.operations.viewFor(
      caller,
      await this.operations.cancel(caller, id),
      languageOf(reply.request),
    );
  }

  @Route('POST W/operations/:id/response', 'operations.answer', {
    summary: "Answer or deny an operation's request",
    headers: PREFER,
    body: Response,
    reply: Operation,
  })
  async respond(
    @From() person: PersonCaller,
    @Param('id') id: string,
    @Body() body: Response,
    @Reply reply: FastifyReply,
  ) {
    const operation = await this.operations.findWhole(person, id);
    return this.#waitFor(person, await this.answers.respond(person, operation, body), reply);
  }

  @Route('POST W/operations/:id/challenge', 'operations.answer', {
    summary: 'Get the WebAuthn options for a passkey request',
    reply: AnyObject,
  })
  async challenge(@From() person: PersonCaller, @Param('id') id: string) {
    return this.answers.challenge(person, await this.operations.findWhole(person, id));
  }

  @Route('POST W/operations/:id/sign-in', 'operations.answer', {
    summary: 'Begin a fresh sign-in, which stands for the password in this request',
    status: 201,
    reply: Flow,
  })
  async beginSignIn(@From() person: PersonCaller, @Param('id') id: string) {
    return this.answers.beginSignIn(person, await this.operations.findWhole(person, id));
  }

  @Route('POST W/operations/:id/settlement', 'operations.answer', {
    summary: "Say whether an uncertain operation's write happened",
    body: Settlement,
    reply: Operation,
  })
  async settle(@From() person: PersonCaller, @Param('id') id: string, @Body() body: Settlement) {
    const operation = await this.operations.find(person, id);
    return this.operations.viewFor(
      person,
      await this.settlements.settleByHand(person, operation, body),
      'en',
    );
  }

  /** The request of attempt `seen` is no news to the caller, so the wait goes on through it. */
  async #waitFor(caller: Caller, known: Known, reply: FastifyReply, seen = 0): Promise<Operation> {
    const isNews = ({ status, attempt }: Known): boolean =>
      status === 'waiting' ? attempt !== seen : !isLive(status);
    const latest = await this.operations.wait(caller, known, waitMsOf(reply.request), isNews);
    reply.status(isLive(latest.status) ? 202 : 200);
    return this.operations.viewFor(caller, latest, languageOf(reply.request));
  }
}
