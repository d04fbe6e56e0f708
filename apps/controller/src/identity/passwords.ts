import { randomBytes, scrypt, type ScryptOptions, timingSafeEqual } from 'node:crypto';
import { promisify } from 'node:util';
import pLimit from 'p-limit';

/** One of OWASP's scrypt settings: 32 MiB, and about a third of a second. */
const COST = { N: 2 ** 15, r: 8, p: 3 };

/** scrypt runs on Node's four worker threads, which files and name lookups also need. */
const inTurn = pLimit(2);

const derive = (password: string, salt: Buffer, cost: typeof COST): Promise<Buffer> =>
  inTurn(
    promisify<string, Buffer, number, ScryptOptions, Buffer>(scrypt),
    password.normalize('NFKC'),
    salt,
    32,
    {
      ...cost,
      maxmem: 256 * cost.N * cost.r,
    },
  );

const encode = (salt: Buffer, key: Buffer): string =>
  ['scrypt', COST.N, COST.r, COST.p, salt.toString('base64'), key.toString('base64')].join('$');

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16);
  return encode(salt, await derive(password, salt, COST));
}

/** Takes as long without a hash as with one, so that timing does not tell who has an account. */
export async function isPassword(
  password: string,
  hash = encode(randomBytes(16), randomBytes(32)),
): Promise<boolean> {
  const [, N, r, p, salt = '', key = ''] = hash.split('$');
  const derived = await derive(password, Buffer.from(salt, 'base64'), {
    N: Number(N),
    r: Number(r),
    p: Number(p),
  });
  return timingSafeEqual(derived, Buffer.from(key, 'base64'));
}
