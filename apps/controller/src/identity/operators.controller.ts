import { Body, Controller, Param, Query } from '@nestjs/common';
import { From, listOf, pageOf, type PageQuery, type PersonCaller, Route } from '../platform/http/index.js';
import { Operators } from './operators.service.js';
import { NewOperator, Operator } from './people.schema.js';

@Controller()
export class OperatorsController {
  constructor(private readonly operators: Operators) {}

  @Route('GET /v1/operators', 'installation.read', { summary: 'List the operators', ...listOf(Operator) })
  async list(@Query() query: PageQuery) {
    return pageOf(await this.operators.list(), query, ({ email }) => email);
  }

  @Route('POST /v1/operators', 'installation.manage', {
    summary: 'Make a person an operator',
    body: NewOperator,
    status: 201,
    reply: Operator,
  })
  add(@From() caller: PersonCaller, @Body('email') email: string) {
    return this.operators.add(email, caller);
  }

  @Route('DELETE /v1/operators/:id', 'installation.manage', { summary: 'Take the role away', status: 204 })
  remove(@From() caller: PersonCaller, @Param('id') id: string) {
    return this.operators.remove(id, caller);
  }
}
