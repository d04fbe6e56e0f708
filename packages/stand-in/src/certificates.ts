import { randomUUID } from 'node:crypto';
import { generate } from 'selfsigned';

export interface Certificates {
  ca: string;
  cert: string;
  key: string;
}

const EC = { keyType: 'ec', algorithm: 'sha256' } as const;
const DNS_NAME = 2;

/** The authority signs one certificate and its key is then forgotten, so trusting it vouches for nothing else. */
export async function createCertificates(hosts: string[]): Promise<Certificates> {
  // A name of its own lets a process trust several stand-ins at once.
  const authority = await generate([{ name: 'commonName', value: `Tokenward stand-in ${randomUUID()}` }], {
    ...EC,
    extensions: [
      { name: 'basicConstraints', cA: true, critical: true },
      { name: 'keyUsage', keyCertSign: true, critical: true },
    ],
  });
  const server = await generate([{ name: 'commonName', value: 'Tokenward stand-in' }], {
    ...EC,
    ca: { key: authority.private, cert: authority.cert },
    extensions: [
      { name: 'basicConstraints', cA: false },
      { name: 'keyUsage', digitalSignature: true, critical: true },
      { name: 'extKeyUsage', serverAuth: true },
      { name: 'subjectAltName', altNames: hosts.map((value) => ({ type: DNS_NAME, value })) },
    ],
  });
  return { ca: authority.cert, cert: server.cert, key: server.private };
}
