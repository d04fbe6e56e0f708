import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { BrokerTeamDoor, ControllerTeamDoor } from '@tokenward/contracts';
import { DoorClient, Problem } from '@tokenward/service';
import { Settings } from './settings.js';

const PAUSES_MS = [100, 400, 1_000, 2_000, 4_000];

/** Team's way to the other two apps. */
@Injectable()
export class Doors {
  readonly controller: DoorClient<ControllerTeamDoor>;
  readonly broker: DoorClient<BrokerTeamDoor>;

  constructor(settings: Settings) {
    this.controller = new DoorClient('The Controller', settings.controllerUrl, settings.controllerSecret);
    this.broker = new DoorClient('The OAuth broker', settings.brokerUrl, settings.brokerSecret);
  }
}

/** Rides out the restart of an app or server, for a step that is safe to repeat. A refusal is final. */
export async function patiently<T>(step: () => Promise<T>, deadline = Infinity): Promise<T> {
  for (const pause of PAUSES_MS) {
    try {
      return await step();
    } catch (error) {
      const refused = error instanceof Problem && error.code !== 'unavailable' && error.code !== 'internal';
      if (refused || Date.now() + pause >= deadline) throw error;
      await sleep(pause);
    }
  }
  return step();
}
