// What is open is in the address's query, since a report's own links use the fragment.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

/** With none of these, the overview. */
interface Place {
  /** A campaign's id. */
  report?: string;
  /** The name of one of that report's programs. */
  part?: string;
  /** A history's number. */
  history?: string;
}

export function usePlace(): Place {
  const [query, setQuery] = useState(location.search);
  useLayoutEffect(() => {
    const follow = () => setQuery(location.search);
    addEventListener("popstate", follow);
    return () => removeEventListener("popstate", follow);
  }, []);
  return Object.fromEntries(new URLSearchParams(query));
}

export function ViewLink({ children, ...place }: Place & { children: ComponentChildren }) {
  const query = new URLSearchParams(Object.entries(place).filter(([, value]) => value)).toString();
  const address = query ? `?${query}` : "./";
  const follow = (event: MouseEvent) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.pushState(null, "", address);
    dispatchEvent(new Event("popstate"));
    scrollTo(0, 0);
  };
  return (
    <a class="view-link" href={address} onClick={follow}>
      {children}
    </a>
  );
}
