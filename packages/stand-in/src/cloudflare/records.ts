import { randomBytes } from 'node:crypto';
import { isIPv4, isIPv6 } from 'node:net';
import { AUTOMATIC_TTL, type DnsRecord, isProxiable, type RecordFields, type Zone } from './account.js';
import { ApiError } from './envelope.js';

const TYPES = new Set(
  'A AAAA CAA CERT CNAME DNSKEY DS HTTPS LOC MX NAPTR NS OPENPGPKEY PTR SMIMEA SRV SSHFP SVCB TLSA TXT URI'.split(
    ' ',
  ),
);
const NAME = /^(@|[\w*-]+(\.[\w-]+)*\.?)$/;
const TTL = { min: 60, max: 86_400 };

function check(condition: boolean, detail: string): asserts condition {
  if (!condition) throw new ApiError('badRecord', detail);
}

export function parseBody(body: Buffer): Record<string, unknown> {
  let value: unknown;
  try {
    value = JSON.parse(body.toString());
  } catch {
    throw new ApiError('badRecord', 'the body is not JSON.');
  }
  check(typeof value === 'object' && value !== null, 'the body must be an object.');
  return { ...value };
}

function parseFields(input: Record<string, unknown>, zone: Zone): RecordFields {
  const { type, name, content, priority } = input;
  const { ttl = AUTOMATIC_TTL, proxied = false, comment = null, tags = [], settings = {} } = input;
  check(typeof type === 'string' && TYPES.has(type), 'type is not a record type.');
  check(typeof name === 'string' && NAME.test(name), 'name is not a DNS name.');
  check(typeof content === 'string' && content !== '', 'content is required.');
  check(type !== 'A' || isIPv4(content), 'content must be an IPv4 address.');
  check(type !== 'AAAA' || isIPv6(content), 'content must be an IPv6 address.');
  check(
    typeof ttl === 'number' &&
      Number.isInteger(ttl) &&
      (ttl === AUTOMATIC_TTL || (ttl >= TTL.min && ttl <= TTL.max)),
    `ttl must be ${AUTOMATIC_TTL} for automatic, or from ${TTL.min} to ${TTL.max}.`,
  );
  check(typeof proxied === 'boolean', 'proxied must be true or false.');
  check(!proxied || isProxiable(type), 'this record type cannot be proxied.');
  check(comment === null || typeof comment === 'string', 'comment must be text.');
  check(Array.isArray(tags) && tags.every((tag) => typeof tag === 'string'), 'tags must be a list of text.');
  check(typeof settings === 'object' && settings !== null, 'settings must be an object.');
  check(priority === undefined || typeof priority === 'number', 'priority must be a number.');
  return { type, name: qualify(name, zone), content, ttl, proxied, comment, tags, settings, priority };
}

function qualify(name: string, zone: Zone): string {
  const bare = name.toLowerCase().replace(/\.$/, '');
  if (bare === '@' || bare === zone.name) return zone.name;
  return bare.endsWith(`.${zone.name}`) ? bare : `${bare}.${zone.name}`;
}

/** Makes the record that `input` describes, new or in place of `previous`, if it fits beside `records`. */
export function buildRecord(
  input: Record<string, unknown>,
  zone: Zone,
  records: DnsRecord[],
  previous?: DnsRecord,
): DnsRecord {
  const fields = parseFields(input, zone);
  const namesakes = records.filter(
    (other) => other !== previous && other.zone_id === zone.id && other.name === fields.name,
  );
  if (namesakes.some(({ type, content }) => type === fields.type && content === fields.content)) {
    throw new ApiError('duplicateRecord');
  }
  if (
    namesakes.some(
      ({ type }) => isProxiable(type) && isProxiable(fields.type) && [type, fields.type].includes('CNAME'),
    )
  ) {
    throw new ApiError('cnameConflict');
  }

  const now = new Date().toISOString();
  return {
    id: previous?.id ?? randomBytes(16).toString('hex'),
    zone_id: zone.id,
    ...fields,
    proxiable: isProxiable(fields.type),
    meta: {},
    created_on: previous?.created_on ?? now,
    modified_on: now,
  };
}
