import { describe, expect, it } from '@jest/globals';
import { ATTEMPT_LIMITS } from '@tokenward/contracts';
import { WITHHELD } from '../support/platform.js';
import { APPS, compose, mountsOf, service } from './compose.js';

const NAMES = Object.keys(compose.services);
const sharing = (network: string) => NAMES.filter((name) => service(name).networks?.includes(network));
const neighboursOf = (name: string) => [...new Set(service(name).networks!.flatMap(sharing))].sort();

describe('the compose file', () => {
  it("publishes only the Controller's public port, and by default only to this machine", () => {
    expect(NAMES.flatMap((name) => (service(name).ports ?? []).map((port) => `${name} ${port}`))).toEqual([
      'controller ${TOKENWARD_PUBLISH:-127.0.0.1:7400}:7400',
      'controller ${TOKENWARD_PUBLISH:-[::1]:7400}:7400',
    ]);
    expect(service('controller').environment).toMatchObject({ TOKENWARD_PORT: 7400 });
  });

  it('gives Team no network in common with PostgreSQL', () => {
    expect(neighboursOf('team')).toEqual(['controller', 'oauth-broker', 'redis', 'team']);
  });

  it.each(['postgres', 'redis', 'migrate'])('gives %s no way out', (name) => {
    expect(service(name).networks!.map((network) => compose.networks[network])).toEqual([{ internal: true }]);
  });

  it.each(NAMES)('runs %s as non-root, read-only and without capabilities', (name) => {
    expect(service(name)).toMatchObject({
      user: expect.stringMatching(/^(1000:1000|postgres|redis)$/),
      read_only: true,
      cap_drop: ['ALL'],
      security_opt: ['no-new-privileges:true'],
    });
    expect(service(name).network_mode).toBe(name === 'secrets' ? 'none' : undefined);
  });

  it.each(APPS)('gives %s one read-only volume of its own, and no setting of another app', (app) => {
    expect(mountsOf(app)).toEqual([{ volume: `${app}-secrets`, path: '/secrets', mode: 'ro' }]);
    expect(Object.keys(service(app).environment!).filter((name) => WITHHELD[app].test(name))).toEqual([]);
  });

  it('shows the whole set of keys only to the job that makes them', () => {
    expect(NAMES.filter((name) => mountsOf(name).some(({ volume }) => volume === 'keys'))).toEqual([
      'secrets',
    ]);
  });

  it.each(APPS)('lets %s outlast a format 1 attempt before it is killed', (app) => {
    const [, seconds] = /^(\d+)s$/.exec(String(service(app).stop_grace_period))!;
    expect(Number(seconds) * 1000).toBeGreaterThan(ATTEMPT_LIMITS[1].timeMs);
  });

  it("bounds Team's processes, and fixes no name that would stop it from scaling", () => {
    expect(service('team').pids_limit).toBeGreaterThan(0);
    expect(service('team')).not.toHaveProperty('container_name');
  });
});
