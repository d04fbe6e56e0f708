import { Injectable } from '@nestjs/common';
import { Database, type Delivery } from '@tokenward/database';
import { Queues } from '@tokenward/queue';
import type { PersonCaller } from '../platform/http/caller.js';
import { PAGES } from '../platform/links.js';
import { LOOPBACK } from '../platform/loopback.js';
import { Settings } from '../platform/settings.js';
import { DeliveriesRepository } from './deliveries.repository.js';
import type { Notice, Sending } from './notice.js';
import type { Mail } from './notices.schema.js';

export const MAIL = 'mail';

/** To one person from one workspace, so that an agent cannot flood a mailbox. */
const MOST_A_MINUTE = 10;
const TIMEOUT_MS = 15_000;

/** Mails a workspace's people that a request waits, through the operator's own server. */
@Injectable()
export class Mailer {
  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly queues: Queues,
    private readonly deliveries: DeliveriesRepository,
  ) {}

  async state({ workspace: workspace_id, id: person_id }: PersonCaller): Promise<Mail> {
    const subscribed =
      (await this.db.membership.count({ where: { workspace_id, person_id, mail: true } })) > 0;
    return {
      enabled: this.settings.mail !== undefined,
      subscribed,
      ...(await this.deliveries.healthIn(workspace_id))(MAIL),
    };
  }

  async subscribe(person: PersonCaller, mail: boolean): Promise<Mail> {
    await this.db.membership.updateMany({
      where: { workspace_id: person.workspace, person_id: person.id },
      data: { mail },
    });
    return this.state(person);
  }

  async send({ workspace_id, target: email, tries }: Delivery, { sentence, data }: Notice): Promise<Sending> {
    const { mail, publicUrl } = this.settings;
    if (
      !mail ||
      (await this.db.membership.count({ where: { workspace_id, mail: true, person: { email } } })) === 0
    )
      return 'unwanted';
    const nth = tries === 1 ? (await this.queues.count(`mail ${workspace_id} ${email}`)).consumedPoints : 0;
    if (nth > MOST_A_MINUTE) return 'unwanted';
    const text = [
      `${sentence}\n\nRead it, and answer, at:\n${data.url}`,
      ...(nth === MOST_A_MINUTE
        ? [
            `Many requests are coming. The rest of this minute's are only in the inbox:\n${publicUrl}${PAGES.inbox(workspace_id)}`,
          ]
        : []),
      'The page asks you to sign in. A reply to this mail approves nothing.\nYou can turn these mails off under Settings, Notices.',
    ].join('\n\n');

    const url = new URL(mail.server.reveal());
    // A password crosses no network in the clear, unless the URL itself says so.
    if (url.password && !LOOPBACK.test(url.hostname) && !url.searchParams.has('requireTLS'))
      url.searchParams.set('requireTLS', 'true');
    for (const name of ['connectionTimeout', 'greetingTimeout', 'socketTimeout'])
      url.searchParams.set(name, String(TIMEOUT_MS));
    const { createTransport } = await import('nodemailer');
    try {
      await createTransport(url.href).sendMail({
        ...{ from: mail.from, to: { name: '', address: email }, text },
        subject: `${String(data.assistant)}/${String(data.action)} waits for you in Tokenward`,
        headers: { 'Auto-Submitted': 'auto-generated' },
      });
      return 'sent';
    } catch (error) {
      const { code, responseCode } = error as { code?: string; responseCode?: number };
      return {
        failure: `The mail server did not take the mail (${[code, responseCode].filter(Boolean).join(' ')}).`,
      };
    }
  }
}
