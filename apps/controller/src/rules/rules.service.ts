import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import {
  type Actor,
  auditEvent,
  type Authorization,
  AUTHORIZATIONS,
  by,
  type JsonObject,
  onAccountOf,
  strongest,
  type WriteRequest,
} from '@tokenward/contracts';
import { type Audit, Database, type Prisma, type RuleUse, type Transaction } from '@tokenward/database';
import { decide, type Decision, factorFor, type LiveRule, ruleProblem } from '@tokenward/plans';
import { Problem } from '@tokenward/service';
import { Assistants } from '../assistants/assistants.service.js';
import { actionOf, notInstalled } from '../assistants/release.js';
import { holdRole } from '../identity/hold-role.js';
import { Proofs } from '../identity/proofs.service.js';
import { type Caller, may, type PersonCaller, requirePermission } from '../platform/http/index.js';
import { Scheduler } from '../platform/scheduler.service.js';
import { Settings } from '../platform/settings.js';
import { type Covered, isPersonalRule, reaches } from './reach.js';
import { RulesRepository, type RuleState } from './rules.repository.js';
import type { NewRule, Rule, RuleDraft } from './rules.schema.js';

const MOST_RULES = { workspace: 500, person: 100 };
const TIDY_MS = 3_600_000;

/** A draft that can be applied, with the authorization that the writes it covers would need. */
interface CheckedRule extends RuleDraft {
  factor: Authorization;
  personal: boolean;
}

/** `uses` must be stored with the approval, and fail it if another plan has spent from the same limit meanwhile. */
export type RulesDecision = Decision & { uses: RuleUse[] };

/** A workspace's rules, which decide plans without a person. */
@Injectable()
export class Rules implements OnApplicationBootstrap {
  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly scheduler: Scheduler,
    private readonly proofs: Proofs,
    private readonly assistants: Assistants,
    private readonly rules: RulesRepository,
  ) {}

  onApplicationBootstrap(): void {
    this.scheduler.every(TIDY_MS, () => this.rules.forgetOldUses());
  }

  async decide(
    operation: Covered,
    requests: () => Promise<WriteRequest[]>,
    only?: Rule['effect'],
  ): Promise<RulesDecision> {
    const rows = await this.covering(operation, only);
    if (rows.length === 0) return { effect: 'ask', uses: [] };
    const live = rows.map(({ id, effect, terms, factor, limit_count, used }): LiveRule => ({
      ...{ ...JSON.parse(terms), id, effect, factor },
      room: (limit_count ?? Infinity) - used,
    }));
    const decision = decide(await requests(), live, this.settings.catalog);
    const chosen = decision.effect === 'allow' ? decision.rules : [];
    const uses = rows.flatMap(({ id, limit_count, sequence }) => {
      const count = chosen.filter((rule) => rule === id).length;
      return limit_count && count > 0 ? { rule_id: id, sequence: sequence + 1, count, at: new Date() } : [];
    });
    return { ...decision, uses };
  }

  async covering(operation: Covered, only?: Rule['effect']): Promise<RuleState[]> {
    const rules = await this.rules.list(operation.workspace_id, operation.person_id, operation.assistant);
    return rules.filter(
      (rule) => rule.active && rule.effect === (only ?? rule.effect) && reaches(rule, operation),
    );
  }

  async list(caller: Caller, assistant?: string, tx?: Transaction): Promise<Rule[]> {
    const rules = await this.rules.list(caller.workspace, caller.id, assistant, tx);
    const where = { id: { in: rules.flatMap(({ key_id }) => key_id ?? []) } };
    const keys = await (tx ?? this.db).agentKey.findMany({ where, select: { id: true, name: true } });
    return rules
      .filter(({ personal }) => personal || may(caller, 'workspace.read'))
      .map((rule) => ({ ...viewOf(rule), key_name: keys.find(({ id }) => id === rule.key_id)?.name }));
  }

  async create(
    person: PersonCaller,
    { password, sign_in, code, assertion, ...draft }: NewRule,
  ): Promise<Rule> {
    const rule = await this.#check(person, draft);
    await this.proofs.requireAtLeast(person, rule.factor, { password, sign_in, code, assertion });
    const [made] = await this.add(person, [rule]);
    return made as Rule;
  }

  /** For rules that come with an approval, for which the person has given `given`. */
  async check(person: PersonCaller, drafts: RuleDraft[], given: Authorization): Promise<CheckedRule[]> {
    const rules = await Promise.all(drafts.map((draft) => this.#check(person, draft)));
    const needed = strongest(rules.map(({ factor }) => factor));
    if (rules.length > 0 && AUTHORIZATIONS.indexOf(needed) > AUTHORIZATIONS.indexOf(given))
      throw new Problem(
        'invalid_request',
        `A rule covers writes that need ${needed}. Narrow it, or make it under Rules.`,
      );
    return rules;
  }

  async add(person: PersonCaller, rules: CheckedRule[]): Promise<Rule[]> {
    if (rules.length === 0) return [];
    const { workspace: workspace_id } = person;
    return this.db.change(async (tx, audit) => {
      await holdRole(tx, person, rules.every(({ personal }) => personal) ? 'user' : 'owner');
      const made: Rule[] = [];
      for (const {
        effect,
        assistant,
        action,
        key_id,
        limit,
        expires_at,
        factor,
        personal,
        ...terms
      } of rules) {
        await requireRoom(tx, person, personal);
        // An upgrade or an uninstall waits for this, and so sees the rule.
        const [held] = await tx.$queryRaw<{ marked_reads: string[] }[]>`
          SELECT marked_reads FROM assistants WHERE workspace_id = ${workspace_id} AND id = ${assistant} FOR SHARE`;
        if (!held) throw notInstalled(assistant);
        if (effect === 'deny' && action && held.marked_reads.includes(action))
          throw new Problem(
            'invalid_request',
            `${action} is marked as a read, so no rule would apply to it. Remove its mark first.`,
          );
        const row = await tx.rule.create({
          data: {
            ...{
              workspace_id,
              effect,
              assistant,
              action,
              key_id,
              expires_at,
              factor,
              personal,
              terms: JSON.stringify(terms),
            },
            ...{
              limit_count: limit?.count,
              limit_seconds: limit?.seconds,
              maker_id: person.id,
              maker_name: person.name,
            },
          },
        });
        const {
          id,
          personal: _,
          used,
          active,
          created_by,
          created_at,
          ...what
        } = viewOf({
          ...row,
          active: true,
          used: 0,
        });
        made.push({ id, ...what, personal, used, active, created_by, created_at });
        // A personal rule's terms stay out of the audit log, as they would show what its maker writes.
        const told = personal ? { effect, assistant, action, ...onAccountOf(person.id) } : what;
        audit(auditEvent(workspace_id, 'rule.created', { ...by(person), rule: id, ...(told as JsonObject) }));
      }
      return made;
    });
  }

  async delete(person: PersonCaller, id: string): Promise<void> {
    const where = { workspace_id: person.workspace, id };
    const rule = await this.db.rule.findFirst({
      where: { ...where, OR: [{ personal: false }, { maker_id: person.id }] },
    });
    if (!rule) throw new Problem('not_found', 'There is no such rule.');
    if (!rule.personal) requirePermission(person, 'rules.manage', "A rule of the workspace's");
    await this.db.change((tx, audit) => deleteRules(tx, audit, person, where));
  }

  async #check(person: PersonCaller, draft: RuleDraft): Promise<CheckedRule> {
    const { workspace } = person;
    const refuse = (problem: string): never => {
      throw new Problem('invalid_request', `The rule's ${problem}.`);
    };
    const release = await this.assistants.installed(workspace, draft.assistant);
    const actions = draft.action ? [actionOf(release, draft.action)] : release.contract.actions;
    const personal = isPersonalRule(
      draft.effect,
      may(person, 'rules.manage') && !draft.personal,
      actions,
      release.modes,
    );
    if (draft.personal && !personal) refuse('Actions use no personal account that it could cover');
    if (!personal) requirePermission(person, 'rules.manage', 'A rule for shared accounts');
    const key = draft.key_id && { id: draft.key_id, workspace_id: workspace, revoked_at: null };
    if (
      key &&
      (await this.db.agentKey.count({ where: { ...key, owner_id: personal ? person.id : undefined } })) === 0
    )
      refuse(`key_id is no key of ${personal ? 'yours' : 'this workspace'}`);
    if (draft.limit && draft.effect === 'deny') refuse('limit is only for a rule that allows');
    if (draft.expires_at && !(Date.parse(draft.expires_at) > Date.now()))
      refuse('expires_at must be a time in the future');
    const problem = ruleProblem(draft, release.manifest);
    if (problem) refuse(problem);
    const expires_at = draft.expires_at && new Date(draft.expires_at).toISOString();
    return {
      ...draft,
      expires_at,
      personal,
      factor: factorFor(draft, release.manifest, this.settings.catalog),
    };
  }
}

/** An Assistant's deny rules that have not expired, whoever made them. */
export function denyRules(tx: Transaction, workspace_id: string, assistant: string) {
  const OR = [{ expires_at: null }, { expires_at: { gt: new Date() } }];
  return tx.rule.findMany({ where: { workspace_id, assistant, effect: 'deny', OR } });
}

export async function deleteRules(
  tx: Transaction,
  audit: Audit,
  actor: Actor,
  where: Prisma.RuleWhereInput & { workspace_id: string },
): Promise<void> {
  const rows = await tx.rule.findMany({ where });
  const { count } = await tx.rule.deleteMany({ where });
  for (const { id: rule, effect, assistant, personal, maker_id } of count > 0 ? rows : []) {
    const details = { ...by(actor), rule, effect, assistant, ...onAccountOf(personal ? maker_id : null) };
    audit(auditEvent(where.workspace_id, 'rule.deleted', details));
  }
}

async function requireRoom(
  tx: Transaction,
  { workspace, id }: PersonCaller,
  personal: boolean,
): Promise<void> {
  const whose = personal ? 'person' : 'workspace';
  const count = await tx.rule.count({
    where: { workspace_id: workspace, personal, maker_id: personal ? id : undefined },
  });
  if (count >= MOST_RULES[whose])
    throw new Problem(
      'invalid_request',
      `A ${whose} has at most ${MOST_RULES[whose]} rules. Delete one first.`,
    );
}

function viewOf(row: Omit<RuleState, 'sequence'>): Rule {
  const {
    id,
    effect,
    assistant,
    action,
    key_id,
    limit_count: count,
    limit_seconds: seconds,
    used,
    active,
  } = row;
  return {
    ...{
      id,
      effect,
      assistant,
      action: action ?? undefined,
      key_id: key_id ?? undefined,
      ...JSON.parse(row.terms),
    },
    ...(count && seconds && { limit: { count, seconds }, used }),
    ...{
      expires_at: row.expires_at?.toISOString(),
      personal: row.personal,
      active,
      created_by: row.maker_name,
      created_at: row.created_at.toISOString(),
    },
  };
}
