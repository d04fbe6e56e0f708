import { Body, Controller } from '@nestjs/common';
import { From, type PersonCaller, Route } from '../platform/http/index.js';
import { ClientApproval, ClientRedirect, ClientRequest, ClientRequestId } from './consent.schema.js';
import { ClientConsent } from './consent.service.js';

/** What the console's consent page calls. */
@Controller()
export class ConsentController {
  constructor(private readonly consent: ClientConsent) {}

  @Route('POST /v1/client-requests/check', 'account.change', {
    summary: 'See which MCP client asks for access',
    body: ClientRequestId,
    reply: ClientRequest,
  })
  check(@Body() { request }: ClientRequestId): Promise<ClientRequest> {
    return this.consent.describe(request);
  }

  @Route('POST W/client-requests/approval', 'keys.create', {
    summary: 'Give an MCP client a key of your own',
    body: ClientApproval,
    reply: ClientRedirect,
  })
  approve(@From() person: PersonCaller, @Body() body: ClientApproval): Promise<ClientRedirect> {
    return this.consent.approve(person, body);
  }

  @Route('POST /v1/client-requests/refusal', 'account.change', {
    summary: 'Refuse an MCP client',
    body: ClientRequestId,
    reply: ClientRedirect,
  })
  refuse(@Body() { request }: ClientRequestId): Promise<ClientRedirect> {
    return this.consent.refuse(request);
  }
}
