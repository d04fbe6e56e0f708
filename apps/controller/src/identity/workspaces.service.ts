import { Injectable } from '@nestjs/common';
import { auditEvent, by } from '@tokenward/contracts';
import { Database } from '@tokenward/database';
import { Problem } from '@tokenward/service';
import type { PersonCaller } from '../platform/http/caller.js';
import type { NewWorkspace, Workspace } from './people.schema.js';

@Injectable()
export class Workspaces {
  constructor(private readonly db: Database) {}

  create(caller: PersonCaller, { id, name = id }: NewWorkspace): Promise<Workspace> {
    const role = 'owner';
    return this.db.change(async (tx, audit) => {
      const { count } = await tx.workspace.createMany({ data: { id, name }, skipDuplicates: true });
      if (count === 0)
        throw new Problem(
          'already_exists',
          `The id ${id} is that of another workspace, or of a deleted one.`,
          { pointer: '/id' },
        );
      await tx.membership.create({ data: { workspace_id: id, person_id: caller.id, role } });
      audit(auditEvent(id, 'workspace.created', by(caller)));
      audit(auditEvent(id, 'person.joined', { person: caller.id, email: caller.name, role }));
      return { id, name, role, paused: false };
    });
  }

  async of(person_id: string): Promise<Workspace[]> {
    const orderBy = { workspace: { created_at: 'asc' } } as const;
    const rows = await this.db.membership.findMany({
      where: { person_id },
      include: { workspace: true },
      orderBy,
    });
    return rows.map(({ workspace: { id, name, paused }, role }) => ({ id, name, role, paused }));
  }

  rename(caller: PersonCaller, name: string): Promise<Workspace> {
    return this.db.change(async (tx, audit) => {
      const { id, paused } = await tx.workspace.update({ where: { id: caller.workspace }, data: { name } });
      audit(auditEvent(id, 'workspace.renamed', { ...by(caller), name }));
      return { id, name, role: 'owner', paused };
    });
  }

  setPaused(caller: PersonCaller, paused: boolean): Promise<void> {
    const id = caller.workspace;
    return this.db.change(async (tx, audit) => {
      const { count } = await tx.workspace.updateMany({ where: { id, paused: !paused }, data: { paused } });
      if (count > 0) audit(auditEvent(id, paused ? 'workspace.paused' : 'workspace.resumed', by(caller)));
    });
  }
}
