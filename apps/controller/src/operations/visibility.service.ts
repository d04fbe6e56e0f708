import { Injectable } from '@nestjs/common';
import { isAuthorization } from '@tokenward/contracts';
import { Problem } from '@tokenward/service';
import { Assistants } from '../assistants/assistants.service.js';
import type { Policy } from '../assistants/policy.js';
import { usesShared } from '../connections/holdings.js';
import { type Caller, may, type PersonCaller } from '../platform/http/index.js';
import { answerBar, scopesOf } from './access.js';
import { type Operation, requestOf } from './operation.js';
import { OperationsRepository } from './operations.repository.js';
import type { Request } from './operations.schema.js';

const BARS: Record<NonNullable<Request['barred']>, string> = {
  not_approver: "You are not one of this Assistant's approvers.",
  own_request: 'You asked for this, so another person must approve it. You can cancel it.',
  shared_input:
    "This key is shared by the workspace, so a member or an owner must enter it, here or on the Assistant's page.",
  paused: 'Its key, its Assistant or this workspace is paused, so it can only be denied.',
};

export const notTheirs = (): Problem =>
  new Problem('forbidden', "It is on another person's own account. Only they read it and answer it.");

/** Looks up what the rules of `access.ts` need. */
@Injectable()
export class Visibility {
  constructor(
    private readonly assistants: Assistants,
    private readonly operations: OperationsRepository,
  ) {}

  async approves(caller: Caller): Promise<string[]> {
    if (caller.kind === 'agent' || may(caller, 'workspace.read')) return [];
    return this.assistants.approvedBy(caller.workspace, caller.id);
  }

  async scopes(caller: Caller): Promise<ReturnType<typeof scopesOf>> {
    return scopesOf(caller, await this.approves(caller));
  }

  async whoAnswers(
    person: PersonCaller,
    operation: Operation,
  ): Promise<Pick<Request, 'barred' | 'approvers'>> {
    const policy = await this.assistants.policy(operation.workspace_id, operation.assistant);
    const areNamed = isAuthorization(requestOf(operation)?.kind ?? '') && usesShared(operation.credentials);
    return {
      barred: await this.#bar(person, operation, policy),
      approvers: (areNamed && (await this.assistants.approversOf(policy))) || undefined,
    };
  }

  async requireAnswerer(person: PersonCaller, operation: Operation, denies = false): Promise<void> {
    const policy = await this.assistants.policy(operation.workspace_id, operation.assistant);
    const barred = await this.#bar(person, operation, policy);
    if (!barred || (denies && barred === 'paused')) return;
    throw new Problem(barred === 'paused' ? 'paused' : 'forbidden', BARS[barred]);
  }

  async #bar(person: PersonCaller, operation: Operation, policy: Policy): Promise<Request['barred']> {
    return (
      answerBar(person, operation, policy) ??
      ((await this.operations.isPaused(operation.id)) ? 'paused' : undefined)
    );
  }
}
