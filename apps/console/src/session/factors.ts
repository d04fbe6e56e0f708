import { useQuery } from '@tanstack/react-query';
import { api, ok } from '../api/client';

export function useFactors(enabled = true) {
  return useQuery({ queryKey: ['factors'], queryFn: () => ok(api.GET('/v1/me/factors')), enabled });
}
