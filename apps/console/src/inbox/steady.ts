import { type RefObject, useEffect, useRef, useState } from 'react';
import { onScrollByConsole } from '../ui/focus';

/** Longer than it takes to see a change and to hold back a finger that is on its way. */
const STEADY_MS = 1_000;

/** Whether an element has shown the same `content`, in the same place, for long enough that a tap on it is meant. */
export function useSteady(content: string): [RefObject<HTMLDivElement | null>, boolean] {
  const ref = useRef<HTMLDivElement>(null);
  const [steady, setSteady] = useState<string>();
  useEffect(() => {
    const element = ref.current as HTMLDivElement;
    const top = () => element.getBoundingClientRect().top + scrollY;
    let [place, timer] = [top(), 0];
    function hold(): void {
      place = top();
      setSteady(undefined);
      clearTimeout(timer);
      timer = window.setTimeout(() => setSteady(content), STEADY_MS);
    }
    // No observer reports a move, but whatever moves the element also resizes one of its ancestors.
    const layout = new ResizeObserver(() => Math.abs(top() - place) > 2 && hold());
    for (let parent = element.parentElement; parent; parent = parent.parentElement) layout.observe(parent);
    const stopListening = onScrollByConsole(hold);
    hold();
    return () => (layout.disconnect(), stopListening(), clearTimeout(timer));
  }, [content]);
  return [ref, steady === content];
}
