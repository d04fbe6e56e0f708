// People answer what waits for them, and connect accounts again. Each notes what they decided and were shown, so that
// the verdict need not take the product's word for it.
import type { Operation } from '@tokenward/api';
import type { Client } from '../support/client.js';
import type { Approval, Errand } from './evidence.js';
import type { Provider } from './provider.js';
import type { Stage } from './stage.js';
import { accountName, ASSISTANTS, placeIn, STEPS } from './tasks.js';

export interface Office {
  stage: Stage;
  provider: Provider;
  /** By the task's number. */
  errands: Errand[];
  approvals: Approval[];
  /** `Infinity` during a fault. */
  calmSince: number;
}

export class Person {
  private readonly busy = new Set<string>();

  /** The `owner` connects the shared accounts. */
  constructor(
    private readonly office: Office,
    readonly client: Client,
    readonly id: string,
    private readonly owner?: Person,
  ) {}

  account(assistant: string) {
    return accountName(assistant, assistant === ASSISTANTS.personal ? this.id : undefined);
  }

  /** For requests whose agent has gone. */
  async readInbox() {
    const inbox = await this.ask('GET', 'W/operations?status=waiting');
    for (const { id } of inbox?.body?.items ?? []) await this.answer(id);
  }

  answer(id: string) {
    return this.once(id, async () => {
      const { request, input }: Partial<Operation> =
        (await this.ask('GET', `W/operations/${id}`))?.body ?? {};
      if (!request) return;
      const { kind } = this.office.errands[placeIn(JSON.stringify(input))!.task]!;
      const respond = (answer: object) =>
        this.ask('POST', `W/operations/${id}/response`, { fingerprint: request.fingerprint, ...answer });
      // The card says so if the same call was just done.
      if (kind.endsWith('denies') || request.done_before_at) return respond({ deny: true });

      const left = request.writes?.find(
        ({ url }) => kind.endsWith('trims') && placeIn(url)?.step === STEPS.leftOut,
      );
      const writes = request.writes
        ?.filter((write) => write !== left)
        .map(({ url, body }) => ({ url, body }));
      this.office.approvals.push({ operation: id, at: Date.now(), writes });
      return respond({ value: true, ...(left && { skip: [left.id] }) });
    });
  }

  /** Connects the account, unless its page says that it is connected. */
  async connect(assistant: string): Promise<unknown> {
    if (this.owner && assistant !== ASSISTANTS.personal) return this.owner.connect(assistant);
    const [{ provider }, account] = [this.office, this.account(assistant)];
    return this.once(account, async () => {
      const [shown] = (await this.ask('GET', `W/assistants/${assistant}`))?.body?.integrations ?? [];
      if (!shown || shown.state === 'connected') return;
      // A consent that a fault cut short leaves a later one, which was never refreshed.
      const theirs = provider.connections.filter((connection) => connection.account === account);
      const ended = theirs.findLast(({ refreshes }) => refreshes.length > 0) ?? theirs.at(-1);
      if (ended) ended.shown = { state: shown.state, problem: shown.problem };

      const begun = await this.ask('POST', `W/assistants/${assistant}/integrations/cloudflare/authorization`);
      if (begun?.body?.url) await this.ask('GET', await provider.consent(begun.body.url, account));
    });
  }

  private ask(method: string, path: string, body?: object) {
    return this.office.stage.ask(this.client, method, path, body);
  }

  private async once(subject: string, work: () => Promise<unknown>) {
    if (this.busy.has(subject)) return;
    this.busy.add(subject);
    await work().finally(() => this.busy.delete(subject));
  }
}
