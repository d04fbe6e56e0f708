import { Injectable } from '@nestjs/common';
import type { BrokerApiForController } from '@tokenward/contracts';
import { InternalClient } from '@tokenward/service';
import { Settings } from './settings.js';

@Injectable()
export class Broker extends InternalClient<BrokerApiForController> {
  constructor(settings: Settings) {
    super('The OAuth broker', settings.brokerUrl, settings.brokerSecret);
  }
}
