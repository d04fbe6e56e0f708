export interface Zone {
  id: string;
  name: string;
  status: 'initializing' | 'pending' | 'active' | 'moved';
  type: 'full' | 'partial' | 'secondary' | 'internal';
  paused: boolean;
  account: { id: string; name: string };
  name_servers: string[];
  created_on: string;
  modified_on: string;
}

export interface RecordFields {
  type: string;
  name: string;
  content: string;
  ttl: number;
  proxied: boolean;
  comment: string | null;
  tags: string[];
  settings: object;
  priority?: number;
}

export interface DnsRecord extends RecordFields {
  id: string;
  /** Ties the record to its zone here. The API does not show it. */
  zone_id: string;
  proxiable: boolean;
  meta: object;
  created_on: string;
  modified_on: string;
}

/** Live data: the API serves whatever these hold. */
export interface Account {
  zones: Zone[];
  records: DnsRecord[];
  /** The DNS writes that took effect, in order. */
  writes: { method: string; path: string }[];
}

export const AUTOMATIC_TTL = 1;
export const isProxiable = (type: string) => type === 'A' || type === 'AAAA' || type === 'CNAME';

const SEEDED = { created_on: '2025-01-01T00:00:00.000Z', modified_on: '2025-01-01T00:00:00.000Z' };

export function seedAccount(): Account {
  const com = seedZone('023e105f4ecef8ad9ca31a8372d0c353', 'example.com', 'active');
  const org = seedZone('9a7806061c88ada191ed06f989cc3dac', 'example.org', 'pending');
  const rows: [Zone, string, string, string][] = [
    [com, 'A', 'example.com', '192.0.2.1'],
    [com, 'CNAME', 'www.example.com', 'example.com'],
    [com, 'TXT', 'example.com', '"v=spf1 -all"'],
    [org, 'A', 'example.org', '192.0.2.2'],
  ];
  const records = rows.map(([zone, type, name, content], index) => ({
    id: `372e67954025e0ba6aaa6d586b9e0b0${index}`,
    zone_id: zone.id,
    type,
    name,
    content,
    ttl: AUTOMATIC_TTL,
    proxied: false,
    proxiable: isProxiable(type),
    comment: null,
    tags: [],
    settings: {},
    meta: {},
    ...SEEDED,
  }));
  return { zones: [com, org], records, writes: [] };
}

function seedZone(id: string, name: string, status: Zone['status']): Zone {
  return {
    id,
    name,
    status,
    type: 'full',
    paused: false,
    account: { id: '01a7362d577a6c3019a474fd6f485823', name: 'Stand-in account' },
    name_servers: ['ns1.example.net', 'ns2.example.net'],
    ...SEEDED,
  };
}
