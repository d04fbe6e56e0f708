// Loaded into an app with --import. It moves the app's clock by the milliseconds in a file, which a test may rewrite.
import { readFileSync } from 'node:fs';

let offset = 0;
const read = () => (offset = Number(readFileSync(process.env.CLOCK_FILE, 'utf8')));
read();
setInterval(read, 20).unref();

const realNow = Date.now;
Date.now = () => realNow() + offset;
globalThis.Date = new Proxy(Date, {
  construct: (target, args, subclass) =>
    Reflect.construct(target, args.length > 0 ? args : [Date.now()], subclass),
});
