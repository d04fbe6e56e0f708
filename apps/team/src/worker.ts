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
    return this.queues.onInvocation(this.settings.concurrency, async (job) => {
      const report = await this.perform(job ?? {});
      if (report) await patiently(() => this.queues.send('results', report, this.settings.controllerSecret));
      else this.log.warn('Dropped a job whose grant is forged, has expired or is for another invocation.');
    });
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

  private async perform(job: Partial<Record<keyof InvocationJob, unknown>>): Promise<Report | undefined> {
    const { grant: token, invocation } = job;
    if (typeof token !== 'string') return undefined;
    const grant = await verifyGrant(token, this.settings.grantKey);
    if (!grant) return undefined;
    if (grant.purpose === 'derive') return this.packages.derive(grant, token);
    if (typeof invocation !== 'string' || sha256(invocation) !== grant.invocation_digest) return undefined;
    return this.attempts.run(grant, token, JSON.parse(invocation)).catch(aboutOperation(grant.operation_id));
  }
}
