import { Body, Controller } from '@nestjs/common';
import { auditEvent } from '@tokenward/contracts';
import { Database } from '@tokenward/database';
import { closed } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import Type, { type Static } from 'typebox';
import { AuditLog } from '../audit/audit-log.js';
import { From, type PersonCaller } from '../http/caller.js';
import { Route } from '../http/route.js';
import { Label, Name } from '../http/shapes.js';
import { Workspace } from '../people/people.api.js';
import { workspaceCreated } from './created.js';

const NewWorkspace = closed({ id: Name, name: Type.Optional(Label) });

@Controller()
export class WorkspacesController {
  constructor(
    private readonly db: Database,
    private readonly audit: AuditLog,
  ) {}

  @Route('POST', '/v1/workspaces', {
    who: 'operator',
    summary: 'Make a workspace, with the caller as its owner',
    body: NewWorkspace,
    status: 201,
    reply: Workspace,
  })
  async create(
    @From() caller: PersonCaller,
    @Body() { id, name = id }: Static<typeof NewWorkspace>,
  ): Promise<Workspace> {
    const role = 'owner';
    await this.db.$transaction(async (tx) => {
      const { count } = await tx.workspace.createMany({ data: { id, name }, skipDuplicates: true });
      if (count === 0) throw new Problem('already_exists', `The workspace ${id} exists already.`);
      await tx.membership.create({ data: { workspace_id: id, person_id: caller.id, role } });
    });
    await this.audit.append([
      workspaceCreated(id),
      auditEvent(id, 'person.joined', { person: caller.id, email: caller.email, role }),
    ]);
    return { id, name, role };
  }
}
