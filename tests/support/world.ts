import { afterAll, beforeAll } from '@jest/globals';
import { World } from './installation.js';
import type { RunningPlatform } from './platform.js';

export * from './installation.js';

/** A workspace on the shared platform, for the enclosing suite. */
export function useWorld(): World<RunningPlatform> {
  const world = new World<RunningPlatform>();
  beforeAll(() => world.share());
  afterAll(() => world.close());
  return world;
}

/** A whole installation, for a suite that needs its own settings, or stops the apps. */
export function useOwnWorld(settings?: Record<string, string>): World {
  const world = new World();
  beforeAll(() => world.start(settings));
  afterAll(() => world.close());
  return world;
}
