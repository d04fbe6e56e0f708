import type { BrokerApiForTeam, ControllerApiForTeam } from '@tokenward/contracts';
import { Batches } from '@tokenward/queue';
import { type DirectRoutes, InternalClient } from '@tokenward/service';
import type { Settings } from './settings.js';

interface TokenRequest {
  body: BrokerApiForTeam['/team/token']['body'];
  /** Of its grant. */
  exp: number;
}

/** Team's clients of the other two apps. */
export class InternalApis {
  readonly controller: InternalClient<ControllerApiForTeam>;
  readonly broker: InternalClient<BrokerApiForTeam>;
  /** Attempts that want the same connection's token at the same moment ask once, with the grant that lasts longest. */
  readonly tokens = new Batches((asks: TokenRequest[]) =>
    this.broker.post('/team/token', asks.reduce((best, ask) => (ask.exp > best.exp ? ask : best)).body),
  );

  constructor(settings: Settings, broker?: DirectRoutes<BrokerApiForTeam>) {
    this.controller = new InternalClient('The Controller', settings.controllerUrl, settings.controllerSecret);
    this.broker = new InternalClient('The OAuth broker', settings.brokerUrl, settings.brokerSecret, broker);
  }
}
