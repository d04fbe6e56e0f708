import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { type ActionContract, auditEvent, LIVE_STATUSES } from '@tokenward/contracts';
import { Database, type Operation as Row } from '@tokenward/database';
import { canonicalJson, validateValue } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import { actionOf, Assistants, type Release, serves } from '../assistants/assistants.js';
import { AuditLog } from '../audit/audit-log.js';
import { type Caller, mayCall } from '../http/caller.js';
import { PAGES } from '../links.js';
import { Settings } from '../settings.js';
import { Dispatcher } from './dispatcher.js';
import type { NewOperation } from './operations.api.js';

/** The first step of every call: checks it, journals it and queues its first attempt. */
@Injectable()
export class Intake {
  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly assistants: Assistants,
    private readonly audit: AuditLog,
    private readonly dispatcher: Dispatcher,
  ) {}

  async accept(
    caller: Caller,
    workspace_id: string,
    call: NewOperation,
    idempotency_key?: string,
  ): Promise<Row> {
    const { assistant, action } = call;
    if (!mayCall(caller, assistant, action))
      throw new Problem('forbidden', `This key may not call ${assistant}/${action}.`);
    const origin = { workspace_id, caller_id: caller.id, idempotency_key };
    const earlier = idempotency_key !== undefined && (await this.db.operation.findFirst({ where: origin }));
    if (earlier) return sameCall(earlier, call);

    const release = await this.assistants.installed(workspace_id, assistant);
    const contract = actionOf(release, action);
    const input = validateValue(contract.input_schema, call.input, 'input');
    if (!input.ok) throw new Problem('invalid_input', input.problem);
    const connections = await this.connectionsFor(release, contract);
    const backlog = await this.db.operation.count({
      where: { workspace_id, status: { in: [...LIVE_STATUSES] } },
    });
    if (backlog >= this.settings.queueLimit) {
      throw new Problem('queue_full', 'This workspace has too many operations under way.', {
        retry_after: 1,
      });
    }

    const [row] = await this.db.operation.createManyAndReturn({
      skipDuplicates: true,
      data: {
        ...origin,
        id: randomUUID(),
        assistant,
        action,
        digest: release.digest,
        input: canonicalJson(input.value),
        connections: JSON.stringify(connections),
        status: 'queued',
        attempt: 1,
        due_at: this.dispatcher.dueAt(),
      },
    });
    if (!row) return sameCall(await this.db.operation.findFirstOrThrow({ where: origin }), call);
    const details = { actor: caller.id, assistant, action, digest: release.digest };
    await Promise.all([
      this.audit.append([auditEvent(workspace_id, 'operation.accepted', details, row.id)]),
      this.dispatcher.dispatch(row, backlog),
    ]);
    return row;
  }

  /** The connection for each of the Action's Integrations. The operation stays with these to its end. */
  private async connectionsFor(release: Release, action: ActionContract): Promise<Record<string, string>> {
    const connections = action.integrations.length > 0 ? await this.assistants.connections(release) : [];
    const entries = action.integrations.map((provider) => {
      const connection = connections.find(
        (candidate) => candidate.provider === provider && serves(candidate, release),
      );
      if (connection) return [provider, connection.id];
      const url =
        this.settings.publicUrl + PAGES.connect(release.workspace, release.manifest.shimpz.id, provider);
      throw new Problem('integration_not_connected', `A person must connect ${provider} first.`, {
        provider,
        url,
      });
    });
    return Object.fromEntries(entries);
  }
}

function sameCall(row: Row, { assistant, action, input }: NewOperation): Row {
  if (row.assistant === assistant && row.action === action && row.input === canonicalJson(input)) return row;
  throw new Problem('idempotency_key_reused', 'This Idempotency-Key was used with another body.');
}
