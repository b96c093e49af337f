// The open report is in the address's query, since the report's own links use the fragment.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

const reportInAddress = () => new URLSearchParams(location.search).get("report");

export function useOpenReport(): string | null {
  const [id, setId] = useState(reportInAddress);
  useLayoutEffect(() => {
    const follow = () => setId(reportInAddress());
    addEventListener("popstate", follow);
    return () => removeEventListener("popstate", follow);
  }, []);
  return id;
}

/** Leads to a campaign's report, or without one to the overview. */
export function ViewLink({ report, children }: { report?: string; children: ComponentChildren }) {
  const address = report ? `?${new URLSearchParams({ report })}` : "./";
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
