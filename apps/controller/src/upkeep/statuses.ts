import { LIVE_STATUSES, type OperationStatus } from '@tokenward/contracts';

export const UNFINISHED: OperationStatus[] = [...LIVE_STATUSES, 'waiting'];

/** `uncertain` is in neither list: nothing more will run, but somebody has yet to settle it. */
export const ENDED: OperationStatus[] = ['succeeded', 'failed', 'denied', 'expired', 'cancelled'];
