import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import type { InvocationJob, Report } from '@tokenward/contracts';
import { GuardedClient } from '@tokenward/egress';
import { Queues } from '@tokenward/queue';
import { Sandbox } from '@tokenward/sandbox';
import { sha256 } from '@tokenward/schemas';
import { aboutOperation, Log } from '@tokenward/service';
import { verifyGrant } from '@tokenward/signing';
import { Attempts } from './attempts.js';
import { Doors, patiently } from './doors.js';
import { Packages } from './packages.js';
import { Settings } from './settings.js';

/** Takes jobs from the invocations queue, and does only what a job's grant vouches for. */
@Injectable()
export class Worker implements OnModuleInit, OnModuleDestroy {
  constructor(
    private readonly settings: Settings,
    private readonly log: Log,
    private readonly queues: Queues,
    private readonly doors: Doors,
    private readonly sandbox: Sandbox,
    private readonly client: GuardedClient,
    private readonly packages: Packages,
    private readonly attempts: Attempts,
  ) {}

  onModuleInit(): Promise<void> {
    return this.queues.onInvocation(this.settings.concurrency, (job) => this.perform(job ?? {}));
  }

  async onModuleDestroy(): Promise<void> {
    await this.queues.close();
    await Promise.all([
      this.sandbox.close(),
      this.client.close(),
      this.doors.controller.close(),
      this.doors.broker.close(),
    ]);
  }

  private async perform({
    grant: token,
    invocation,
  }: Partial<Record<keyof InvocationJob, unknown>>): Promise<void> {
    if (typeof token !== 'string') return this.drop();
    const grant = await verifyGrant(token, this.settings.grantKey);
    if (grant?.purpose === 'derive') return this.report(await this.packages.derive(grant, token));
    if (!grant || typeof invocation !== 'string' || sha256(invocation) !== grant.invocation_digest)
      return this.drop();
    await this.attempts
      .run(grant, token, JSON.parse(invocation))
      .then((report) => this.report(report))
      .catch(aboutOperation(grant.operation_id));
  }

  private report(report: Report): Promise<void> {
    return patiently(() => this.queues.send('results', report, this.settings.controllerSecret));
  }

  private drop(): void {
    this.log.warn('Dropped a job whose grant is forged, has expired or is for another invocation.');
  }
}
