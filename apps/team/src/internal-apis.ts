import { Injectable } from '@nestjs/common';
import type { BrokerApiForTeam, ControllerApiForTeam } from '@tokenward/contracts';
import { InternalClient } from '@tokenward/service';
import { Settings } from './settings.js';

/** Team's clients of the other two apps. */
@Injectable()
export class InternalApis {
  readonly controller: InternalClient<ControllerApiForTeam>;
  readonly broker: InternalClient<BrokerApiForTeam>;

  constructor(settings: Settings) {
    this.controller = new InternalClient('The Controller', settings.controllerUrl, settings.controllerSecret);
    this.broker = new InternalClient('The OAuth broker', settings.brokerUrl, settings.brokerSecret);
  }
}
