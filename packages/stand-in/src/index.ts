import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ProxyAgent } from 'undici';
import { createCertificates } from './certificates.js';
import { type Cloudflare, startCloudflare } from './cloudflare/index.js';
import { type Handler, json, type StandInRequest } from './exchange.js';
import { createInterceptors, type Interceptor, type Match } from './interceptors.js';
import type { LoopbackServer } from './loopback.js';
import { startProxy } from './proxy.js';

export type { Cloudflare, ConsentOptions, DnsRecord, Zone } from './cloudflare/index.js';
export type { StandInReply, StandInRequest } from './exchange.js';
export type { Interceptor, Match } from './interceptors.js';

export interface StandIn {
  proxyUrl: string;
  caFile: string;
  ca: string;
  /** Sends a child process's HTTPS traffic here. */
  env: { HTTPS_PROXY: string; NODE_EXTRA_CA_CERTS: string };
  /** Every request seen on any host, in order. */
  requests: StandInRequest[];
  /** Set to false for long benchmarks, so that `requests` stops growing. */
  recording: boolean;
  /** Runs before the normal handling of matching requests, newest first. Gives a function that removes it. */
  intercept(match: Match, interceptor: Interceptor): () => void;
  cloudflare: Cloudflare;
  close(): Promise<void>;
}

const emptyObject: Handler = () => json(200, {});
const misdirected: Handler = () => ({ status: 421 });

export async function startStandIn(): Promise<StandIn> {
  const cloudflare = await startCloudflare(() => new ProxyAgent({ uri: proxy.url, requestTls: { ca } }));
  const handlers = new Map([
    ...cloudflare.handlers,
    ['api.example.com', emptyObject],
    ['other.example.com', emptyObject],
    ['api.resend.com', emptyObject],
  ]);
  const hosts = [...handlers.keys()];

  const certificates = await createCertificates(hosts);
  const { ca } = certificates;
  const folder = await mkdtemp(join(tmpdir(), 'tokenward-stand-in-'));
  const caFile = join(folder, 'ca.pem');
  await writeFile(caFile, ca);

  const interceptors = createInterceptors();
  const proxy: LoopbackServer = await startProxy(hosts, certificates, (request) => {
    if (standIn.recording) standIn.requests.push(request);
    return interceptors.run(request, handlers.get(request.host) ?? misdirected);
  });

  const standIn: StandIn = {
    proxyUrl: proxy.url,
    caFile,
    ca,
    env: { HTTPS_PROXY: proxy.url, NODE_EXTRA_CA_CERTS: caFile },
    requests: [],
    recording: true,
    intercept: interceptors.add,
    cloudflare: cloudflare.controls,
    async close() {
      await Promise.all([proxy.close(), cloudflare.close(), rm(folder, { recursive: true, force: true })]);
    },
  };
  return standIn;
}
