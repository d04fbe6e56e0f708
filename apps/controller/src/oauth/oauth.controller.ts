import { Controller, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Response } from 'light-my-request';
import { readBytes, Route } from '../platform/http/index.js';
import { PAGES, RESOURCE_METADATA } from '../platform/links.js';
import { Settings } from '../platform/settings.js';
import { AuthorizationServer, FORM } from './authorization-server.service.js';
import { destinationOf } from './clients.js';
import { ENDPOINTS, resourceMetadata, SERVER_METADATA, serverMetadata } from './metadata.js';

const BODY_BYTES = 8 * 1024;

/** The OAuth endpoints, by which an MCP client gets tokens for `/mcp`. */
@Controller()
export class OAuthController {
  constructor(
    private readonly settings: Settings,
    private readonly server: AuthorizationServer,
  ) {}

  @Route(`GET ${RESOURCE_METADATA}/mcp`, 'public', {
    summary: "MCP's protected resource metadata (RFC 9728)",
  })
  resource(): object {
    return resourceMetadata(this.settings.publicUrl);
  }

  @Route(`GET ${RESOURCE_METADATA}`, 'public', { summary: 'The same, where some clients look for it' })
  resourceAtRoot(): object {
    return this.resource();
  }

  @Route(`GET ${SERVER_METADATA}`, 'public', { summary: 'Authorization server metadata (RFC 8414)' })
  metadata(): object {
    return serverMetadata(this.settings.publicUrl);
  }

  @Route(`POST ${ENDPOINTS.registration}`, 'public', {
    summary: 'Register an MCP client (RFC 7591)',
    rawBody: 'application/json',
    status: 201,
  })
  async register(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    await this.server.countRequest('registration', request.ip);
    relay(await this.server.register(await readBytes(request, BODY_BYTES)), reply);
  }

  @Route(`GET ${ENDPOINTS.authorization}`, 'public', {
    summary: 'Take a person to the consent page for an MCP client',
    status: 303,
  })
  async authorize(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    await this.server.countRequest('authorization', request.ip);
    const answer = await this.server.authorize(new URL(request.url, this.settings.publicUrl).search);
    const { location } = answer.headers;
    if (!location) return explain(answer.json(), reply.status(answer.statusCode));
    // Anyone can register a redirect URI, so an error that was sent to another site would make this an open redirector.
    if (location.startsWith(PAGES.consent('')) || destinationOf(location).redirect_kind === 'loopback')
      return void reply.redirect(location, 303);
    const { hash, search } = new URL(location);
    explain(Object.fromEntries(new URLSearchParams(hash.slice(1) || search)), reply.status(400));
  }

  @Route(`POST ${ENDPOINTS.token}`, 'public', {
    summary: 'Exchange a code or a refresh token',
    rawBody: FORM,
  })
  token(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.#post('token', request, reply);
  }

  @Route(`POST ${ENDPOINTS.revocation}`, 'public', {
    summary: 'Revoke a token, and with it its key (RFC 7009)',
    rawBody: FORM,
  })
  revoke(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.#post('revocation', request, reply);
  }

  async #post(endpoint: 'token' | 'revocation', request: FastifyRequest, reply: FastifyReply): Promise<void> {
    await this.server.countRequest(endpoint, request.ip);
    const form = String(await readBytes(request, BODY_BYTES));
    relay(await this.server.post(endpoint, form, request.headers.authorization), reply);
  }
}

function relay({ statusCode, headers, rawPayload }: Response, reply: FastifyReply): void {
  for (const name of ['content-type', 'www-authenticate'])
    if (headers[name]) reply.header(name, headers[name]);
  reply.status(statusCode).send(rawPayload);
}

/** For the person in whose browser the client opened the address. */
function explain(
  { error, error_description }: Record<string, string | undefined>,
  reply: FastifyReply,
): void {
  const lines = [
    `Tokenward cannot take this request from your MCP client: ${error_description ?? 'it is not valid'} (${error}).`,
    'Remove Tokenward from the client, and add it again.',
  ];
  reply.type('text/plain; charset=utf-8').send(lines.join('\n'));
}
