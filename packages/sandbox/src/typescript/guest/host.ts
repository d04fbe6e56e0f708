// This folder runs inside QuickJS, beside the Action. It is a convenience and no boundary: the host trusts none of it.
import type { HostCall } from '../child/session.js';

/** The one function that leads out of the instance. */
export const host = Reflect.get(globalThis, 'host') as (name: HostCall, argument: string) => string;
Reflect.deleteProperty(globalThis, 'host');
