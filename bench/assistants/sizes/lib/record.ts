export interface DnsRecord {
  name: string;
  content: string;
  ttl: number;
}
