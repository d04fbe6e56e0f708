import { PrismaPg } from '@prisma/adapter-pg';
import { PrismaClient } from './generated/client.js';

export class Database extends PrismaClient {
  constructor(url: string) {
    super({
      adapter: new PrismaPg({ connectionString: url, max: 10, connectionTimeoutMillis: 10_000 }),
      errorFormat: 'minimal',
    });
  }
}
