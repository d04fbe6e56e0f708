import { afterAll, beforeAll } from '@jest/globals';
import { World } from './installation.js';

export * from './installation.js';

/** One world for the enclosing suite. */
export function useWorld(settings?: Record<string, string>): World {
  const world = new World();
  beforeAll(() => world.start(settings), 120_000);
  afterAll(() => world.close());
  return world;
}
