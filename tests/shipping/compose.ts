import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { inRepo } from '../support/processes.js';

export interface Service {
  build?: { target: string };
  command?: string[];
  /** A null is taken from the operator's shell. */
  environment?: Record<string, string | number | null>;
  volumes: string[];
  networks?: string[];
  ports?: string[];
  healthcheck?: { test: string[] };
  [key: string]: unknown;
}

export const APPS = ['oauth-broker', 'controller', 'team'] as const;

export const compose: { services: Record<string, Service>; networks: Record<string, object | null> } = parse(
  readFileSync(inRepo('docker-compose.yml'), 'utf8'),
  { merge: true },
);

export const service = (name: string) => compose.services[name]!;

export const mountsOf = (name: string) =>
  service(name).volumes.map((mount) => {
    const [volume = '', path = '', mode = 'rw'] = mount.split(':');
    return { volume, path, mode };
  });

/** The service's own command, or else the CMD of its stage in the Dockerfile. */
export function commandOf(name: string): string[] {
  const { command, build } = service(name);
  const stages = readFileSync(inRepo('Dockerfile'), 'utf8').split(/^FROM \S+ AS /m);
  const stage = stages.find((text) => text.startsWith(`${build!.target}\n`))!;
  return command ?? JSON.parse(/^CMD (.*)$/m.exec(stage)![1]!);
}
