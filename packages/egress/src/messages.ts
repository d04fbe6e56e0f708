import type { HeaderPairs, HttpMethod } from '@tokenward/contracts';

/** Its URL and headers may hold credentials in clear: never log it. */
export interface OutboundRequest {
  method: HttpMethod;
  url: URL;
  headers: HeaderPairs;
  body: Uint8Array | undefined;
}

export interface Reply {
  status: number;
  /** Names are in lower case. */
  headers: HeaderPairs;
  body: Buffer;
}
