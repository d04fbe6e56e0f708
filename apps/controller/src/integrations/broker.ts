import { Injectable } from '@nestjs/common';
import type { BrokerControllerDoor } from '@tokenward/contracts';
import { DoorClient } from '@tokenward/service';
import { Settings } from '../settings.js';

@Injectable()
export class Broker extends DoorClient<BrokerControllerDoor> {
  constructor(settings: Settings) {
    super('The OAuth broker', settings.brokerUrl, settings.brokerSecret);
  }
}
