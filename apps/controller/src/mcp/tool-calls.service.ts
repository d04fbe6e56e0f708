import { setTimeout as sleep } from 'node:timers/promises';
import { type CallToolResult, inputRequired, type InputRequiredResult } from '@modelcontextprotocol/server';
import { Injectable } from '@nestjs/common';
import { isLive } from '@tokenward/contracts';
import { mendSlips } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import { Assistants } from '../assistants/assistants.service.js';
import { actionOf } from '../assistants/release.js';
import { callable } from '../assistants/views.js';
import type { AgentCaller } from '../platform/http/caller.js';
import { NAME, UUID } from '../platform/http/common.schema.js';
import { Intake } from '../operations/intake.service.js';
import type { Operation } from '../operations/operation.js';
import type { NewOperation } from '../operations/operations.schema.js';
import { Operations } from '../operations/operations.service.js';
import { Health } from '../platform/health.service.js';
import { guidanceOf } from './guidance.js';
import { innerCall } from './inner-call.js';
import { isOverdue } from './patience.js';
import { alreadyDone, doneBefore, notConnected, notDone, resultOf } from './results.js';
import { CALL_TOOL, DESCRIBE_TOOL, SEARCH_TOOL } from './search-tools.js';
import { Search } from './search.service.js';
import { GUIDANCE_TOOL, guided, LONGEST_NAME, toolName, WAIT_TOOL } from './tools.js';

const CONNECTING = 'connecting';

export interface ToolCall {
  caller: AgentCaller;
  name: string;
  input: Record<string, unknown>;
  /** Whether the client can show the person a link by itself. */
  elicits: boolean;
  /**
   * Set when the client comes back from showing a link. The state is an operation's id and attempt. It needs no seal,
   * as it opens only what the key can read anyway; and `opened` says nothing of what the person answered.
   */
  resumed?: { state: string; opened: boolean };
  began: number;
  /** How long after it `began` the call must be answered. */
  holdMs: number;
  signal: AbortSignal;
}

type Outcome = CallToolResult | InputRequiredResult;

/** MCP tool calls, as the same operations that HTTP callers make. */
@Injectable()
export class ToolCalls {
  constructor(
    private readonly health: Health,
    private readonly assistants: Assistants,
    private readonly intake: Intake,
    private readonly operations: Operations,
    private readonly search: Search,
  ) {}

  async call(call: ToolCall): Promise<Outcome> {
    try {
      return await this.route(call);
    } catch (thrown) {
      const error = thrown instanceof Problem ? thrown : this.health.explain(thrown);
      if (!error) throw thrown;
      const { url, retry_after } = error.members;
      if (typeof url === 'string') {
        if (call.elicits && !call.resumed) return elicit(error.message, url, CONNECTING);
        return notConnected(error.message, url);
      }
      if (error.code === 'invalid_input')
        return notDone(`Invalid input, so nothing was done: ${error.message}`);
      return notDone(error.message, ...(retry_after ? [`Try again in ${retry_after} seconds.`] : []));
    }
  }

  /** Every tool answers, whichever were listed. */
  private route(call: ToolCall): Promise<Outcome> {
    switch (call.name) {
      case SEARCH_TOOL.name:
        return this.search.search(call.caller, call.input.query);
      case DESCRIBE_TOOL.name:
        return this.search.describe(call.caller, call.input.name);
      case CALL_TOOL.name:
        return this.act({ ...call, ...innerCall(call.input) });
      case GUIDANCE_TOOL.name:
        return this.guidance(call);
      case WAIT_TOOL.name:
        return this.wait(call);
      default:
        return this.act(call);
    }
  }

  private async act(call: ToolCall): Promise<Outcome> {
    const { caller, resumed } = call;
    const wanted = { ...(await this.actionNamed(call)), input: call.input };
    if (!resumed || resumed.state === CONNECTING) {
      const accepted = await this.acceptMended(call, wanted);
      return accepted.status === 'succeeded' || accepted.status === 'partial'
        ? alreadyDone(await this.operations.view(accepted))
        : this.follow(call, accepted, 0);
    }

    const [id = '', attempt] = resumed.state.split(' ');
    const known = UUID.test(id) ? await this.operations.find(caller, id) : undefined;
    if (known?.assistant !== wanted.assistant || known.action !== wanted.action)
      throw new Problem('not_found', 'The request state is not for this tool.');
    return resumed.opened
      ? this.follow(call, known, Number(attempt))
      : resultOf(await this.operations.view(known));
  }

  private async guidance({ caller, input }: ToolCall): Promise<Outcome> {
    const releases = guided(await this.assistants.all(caller.workspace), caller);
    const release = releases.find(({ assistant }) => assistant === input.assistant);
    if (release) return { content: [{ type: 'text', text: guidanceOf(release) }] };
    const names = JSON.stringify(releases.map(({ assistant }) => assistant));
    throw new Problem('invalid_input', `input.assistant must be one of ${names}`);
  }

  private async wait(call: ToolCall): Promise<Outcome> {
    const id = call.input.operation_id;
    if (typeof id !== 'string' || !UUID.test(id))
      throw new Problem('invalid_input', 'operation_id must be the handle that another tool gave.');
    const known = await this.operations.find(call.caller, id);
    return this.follow({ ...call, elicits: false }, known, known.status === 'waiting' ? known.attempt : 0);
  }

  /** Waits for the operation's end, or for a request other than that of attempt `shown`, whose link the person has. */
  private async follow(
    { caller, elicits, began, holdMs }: ToolCall,
    known: Operation,
    shown: number,
  ): Promise<Outcome> {
    const isNews = ({ status, attempt }: Operation): boolean =>
      status === 'waiting' ? attempt !== shown : !isLive(status);
    const latest = await this.operations.wait(caller, known, began + holdMs - Date.now(), isNews);
    const operation = await this.operations.view(latest);
    const { request } = operation;
    return request && elicits && isNews(latest)
      ? elicit(
          // A client shows this as our words.
          [
            request.untranslated ? 'An Action has a question for you.' : request.title,
            ...doneBefore(request),
          ].join(' '),
          request.url,
          `${latest.id} ${latest.attempt}`,
        )
      : resultOf(operation, isOverdue(Date.now() - Date.parse(operation.updated_at), holdMs));
  }

  /** Only an input that was refused is mended, so a valid one is taken as it is, and costs no more. */
  private async acceptMended(call: ToolCall, wanted: NewOperation): Promise<Operation> {
    try {
      return await this.acceptOnceConnected(call, wanted, false);
    } catch (error) {
      if (!(error instanceof Problem) || error.code !== 'invalid_input') throw error;
      const releases = await this.assistants.all(call.caller.workspace);
      const release = releases.find(({ assistant }) => assistant === wanted.assistant);
      if (!release) throw error;
      const mended = mendSlips(actionOf(release, wanted.action).input_schema, wanted.input);
      if (!mended.ok) throw new Problem('invalid_input', mended.problem);
      return this.acceptOnceConnected(call, { ...wanted, input: mended.value }, true);
    }
  }

  private async acceptOnceConnected(
    { caller, resumed, began, holdMs, signal }: ToolCall,
    wanted: NewOperation,
    wasCounted: boolean,
  ): Promise<Operation> {
    for (let counted = wasCounted; ; counted = true) {
      try {
        return await this.intake.accept(caller, wanted, { join: { received: began }, counted });
      } catch (error) {
        const connecting =
          resumed?.opened && error instanceof Problem && error.code === 'integration_not_connected';
        if (!connecting || signal.aborted || Date.now() > began + holdMs / 2) throw error;
      }
      await sleep(1_000);
    }
  }

  private async actionNamed({ caller, name }: ToolCall): Promise<{ assistant: string; action: string }> {
    const [assistant = '', action = '', ...rest] = name.split('__');
    if (name.length < LONGEST_NAME && NAME.test(assistant) && NAME.test(action) && rest.length === 0)
      return { assistant, action };
    for (const release of await this.assistants.all(caller.workspace)) {
      const { assistant } = release;
      const action = callable(release, caller).find(({ id }) => toolName(assistant, id) === name);
      if (action) return { assistant, action: action.id };
    }
    throw new Problem('not_found', 'There is no such tool. List the tools, or search, again.');
  }
}

function elicit(message: string, url: string, requestState: string): InputRequiredResult {
  return inputRequired({
    inputRequests: { person: inputRequired.elicitUrl({ message, url }) },
    requestState,
  });
}
