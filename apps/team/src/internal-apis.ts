import type { BrokerApiForTeam, ControllerApiForTeam } from '@tokenward/contracts';
import { type DirectRoutes, InternalClient } from '@tokenward/service';
import type { Settings } from './settings.js';

/** Team's clients of the other two apps. */
export class InternalApis {
  readonly controller: InternalClient<ControllerApiForTeam>;
  readonly broker: InternalClient<BrokerApiForTeam>;

  constructor(settings: Settings, broker?: DirectRoutes<BrokerApiForTeam>) {
    this.controller = new InternalClient('The Controller', settings.controllerUrl, settings.controllerSecret);
    this.broker = new InternalClient('The OAuth broker', settings.brokerUrl, settings.brokerSecret, broker);
  }
}
