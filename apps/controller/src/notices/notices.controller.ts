import { Body, Controller, Param, Query } from '@nestjs/common';
import { From, listOf, pageOf, type PageQuery, type PersonCaller, Route } from '../platform/http/index.js';
import { Mailer } from './mailer.service.js';
import { CreatedWebhook, Mail, MailChoice, NewWebhook, Webhook } from './notices.schema.js';
import { Webhooks } from './webhooks.service.js';

@Controller()
export class NoticesController {
  constructor(
    private readonly webhooks: Webhooks,
    private readonly mailer: Mailer,
  ) {}

  @Route('POST W/webhooks', 'webhooks.manage', {
    summary: 'Add a webhook',
    body: NewWebhook,
    status: 201,
    reply: CreatedWebhook,
  })
  create(@From() person: PersonCaller, @Body() body: NewWebhook) {
    return this.webhooks.create(person, body);
  }

  @Route('GET W/webhooks', 'webhooks.manage', {
    summary: 'List the webhooks, each with its last failure',
    ...listOf(Webhook),
  })
  async list(@From() { workspace }: PersonCaller, @Query() query: PageQuery) {
    return pageOf(await this.webhooks.list(workspace), query, ({ created_at, id }) => created_at + id);
  }

  @Route('DELETE W/webhooks/:id', 'webhooks.manage', { summary: 'Delete a webhook', status: 204 })
  delete(@From() person: PersonCaller, @Param('id') id: string) {
    return this.webhooks.delete(person, id);
  }

  @Route('GET W/mail', 'own.read', {
    summary: 'Whether you are mailed about requests, and the last failure',
    reply: Mail,
  })
  mail(@From() person: PersonCaller) {
    return this.mailer.state(person);
  }

  @Route('PUT W/mail', 'operations.answer', {
    summary: 'Choose whether you are mailed about requests',
    body: MailChoice,
    reply: Mail,
  })
  subscribe(@From() person: PersonCaller, @Body() { subscribed }: MailChoice) {
    return this.mailer.subscribe(person, subscribed);
  }
}
