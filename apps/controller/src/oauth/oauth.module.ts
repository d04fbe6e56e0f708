import { Module, type OnApplicationBootstrap } from '@nestjs/common';
import { IdentityModule } from '../identity/identity.module.js';
import { OperationsModule } from '../operations/operations.module.js';
import { Scheduler } from '../platform/scheduler.service.js';
import { AuthorizationServer } from './authorization-server.service.js';
import { ConsentController } from './consent.controller.js';
import { ClientConsent } from './consent.service.js';
import { OAuthController } from './oauth.controller.js';
import { OAuthRecords } from './records.service.js';

const TIDY_MS = 600_000;

@Module({
  imports: [IdentityModule, OperationsModule],
  controllers: [OAuthController, ConsentController],
  providers: [AuthorizationServer, ClientConsent, OAuthRecords],
})
export class OAuthModule implements OnApplicationBootstrap {
  constructor(
    private readonly scheduler: Scheduler,
    private readonly records: OAuthRecords,
  ) {}

  onApplicationBootstrap(): void {
    this.scheduler.every(TIDY_MS, () => this.records.tidy());
  }
}
