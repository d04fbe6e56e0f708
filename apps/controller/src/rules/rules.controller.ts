import { Body, Controller, Query } from '@nestjs/common';
import { From, listOf, pageOf, type PageQuery, type PersonCaller, Route } from '../platform/http/index.js';
import { NewRule, Rule } from './rules.schema.js';
import { Rules } from './rules.service.js';

@Controller()
export class RulesController {
  constructor(private readonly rules: Rules) {}

  @Route('POST W/rules', 'own.rules', {
    summary: 'Make a rule, giving the factor that the writes it allows would need',
    body: NewRule,
    status: 201,
    reply: Rule,
  })
  create(@From() person: PersonCaller, @Body() body: NewRule) {
    return this.rules.create(person, body);
  }

  @Route('GET W/rules', 'own.read', {
    summary: "List your personal rules, and for a member the workspace's",
    ...listOf(Rule),
  })
  async list(@From() person: PersonCaller, @Query() query: PageQuery) {
    return pageOf(await this.rules.list(person), query, ({ created_at, id }) => created_at + id);
  }
}
