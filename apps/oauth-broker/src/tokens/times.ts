export function isPast(time: Date | null): boolean {
  return time !== null && time.getTime() <= Date.now();
}

export function isAhead(time: Date | null): boolean {
  return time !== null && time.getTime() > Date.now();
}

export function fromNow(ms: number): Date {
  return new Date(Date.now() + ms);
}
