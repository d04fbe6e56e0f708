import { Module } from '@nestjs/common';
import { AuditModule } from '../audit/audit.module.js';
import { DeliveriesRepository } from './deliveries.repository.js';
import { Deliveries } from './deliveries.service.js';
import { FeedsRepository } from './feeds.repository.js';
import { Feeds } from './feeds.service.js';
import { Mailer } from './mailer.service.js';
import { NoticesController } from './notices.controller.js';
import { Webhooks } from './webhooks.service.js';

@Module({
  imports: [AuditModule],
  controllers: [NoticesController],
  providers: [Deliveries, DeliveriesRepository, Feeds, FeedsRepository, Mailer, Webhooks],
})
export class NoticesModule {}
