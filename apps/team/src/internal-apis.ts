import type { BrokerApiForTeam, ControllerApiForTeam } from '@tokenward/contracts';
import { Batches } from '@tokenward/queue';
import { type DirectRoutes, InternalClient } from '@tokenward/service';
import type { Settings } from './settings.js';

type TokenRequest = BrokerApiForTeam['/team/token']['body'];

/** Team's clients of the other two apps. */
export class InternalApis {
  readonly controller: InternalClient<ControllerApiForTeam>;
  readonly broker: InternalClient<BrokerApiForTeam>;
  /** Attempts that want the same connection's token at the same moment ask once, with the grant of one of them. */
  readonly tokens = new Batches(([body]: [TokenRequest, ...TokenRequest[]]) =>
    this.broker.post('/team/token', body),
  );

  constructor(settings: Settings, broker?: DirectRoutes<BrokerApiForTeam>) {
    this.controller = new InternalClient('The Controller', settings.controllerUrl, settings.controllerSecret);
    this.broker = new InternalClient('The OAuth broker', settings.brokerUrl, settings.brokerSecret, broker);
  }
}
