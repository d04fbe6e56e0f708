import { Controller } from '@nestjs/common';
import Type from 'typebox';
import { Health } from './health.service.js';
import { Route } from './http/route.js';

const Ok = Type.Object({ ok: Type.Boolean() });

@Controller()
export class HealthController {
  constructor(private readonly health: Health) {}

  @Route('GET /healthz', 'public', { summary: 'Whether the Controller runs', reply: Ok })
  live() {
    return { ok: true };
  }

  @Route('GET /readyz', 'public', { summary: 'Whether an Action could run', reply: Ok })
  async ready() {
    await this.health.requireReady();
    return { ok: true };
  }
}
