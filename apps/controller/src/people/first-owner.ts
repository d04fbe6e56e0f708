import { Injectable } from '@nestjs/common';
import { Database } from '@tokenward/database';
import { parser } from '@tokenward/schemas';
import { AuditLog } from '../audit/audit-log.js';
import { PAGES } from '../links.js';
import { Settings } from '../settings.js';
import { workspaceCreated } from '../workspaces/created.js';
import { Invitations } from './invitations.js';
import { Email, NewPassword } from './people.api.js';

const WORKSPACE = { id: 'default', name: 'Default' };

@Injectable()
export class FirstOwner {
  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly invitations: Invitations,
  ) {}

  /** While nobody has an account: makes the first owner from the settings, or returns a link that will. */
  async ensure(): Promise<string | undefined> {
    if (await this.db.person.findFirst()) return undefined;
    const { owner, publicUrl } = this.settings;
    const account = owner && { email: owner.email, password: owner.password.reveal() };
    if (account) {
      for (const checked of [
        parser(Email, 'TOKENWARD_OWNER_EMAIL')(account.email),
        parser(NewPassword, 'TOKENWARD_OWNER_PASSWORD')(account.password),
      ]) {
        if (!checked.ok) throw new Error(`${checked.problem}.`);
      }
    }

    await this.db.workspace.createMany({ data: WORKSPACE, skipDuplicates: true });
    await this.audit.append([workspaceCreated(WORKSPACE.id)]);
    const token = await this.invitations.create({
      workspace_id: WORKSPACE.id,
      role: 'owner',
      operator: true,
      created_by: null,
    });
    if (!account) return publicUrl + PAGES.invitation(token);
    await this.invitations.accept({ token, ...account }, 'settings').catch(async (error: unknown) => {
      // Another Controller, starting at the same time, may have been quicker.
      if (!(await this.db.person.findFirst())) throw error;
      await this.db.invitation.deleteMany({ where: { operator: true } });
    });
    return undefined;
  }
}
