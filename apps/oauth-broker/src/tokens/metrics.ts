import { Counter } from '@tokenward/service';

export const refreshes = new Counter({
  name: 'tokenward_refreshes_total',
  help: 'Token refreshes: renewed, failed for now, or broken until a person connects again.',
  labelNames: ['result'],
});
