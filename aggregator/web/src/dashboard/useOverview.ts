import { useEffect, useState } from "preact/hooks";
import { askOverview, FORBIDDEN, UNKNOWN_TOKEN } from "./controller";
import type { Overview } from "./overview";
import type { Session } from "./session";

const LEAST_PAUSE_MS = 2000;
const LONGEST_PAUSE_MS = 15_000;
/** A controller that is slow to answer is asked less often. */
const PAUSE_PER_ANSWER_TIME = 10;

interface Reading {
  latest?: { overview: Overview; at: Date };
  /** Why the last request failed. */
  failure?: string;
}

/** Keeps asking while the tab is in view. */
export function useOverview(session: Session): Reading {
  const [reading, setReading] = useState<Reading>({});
  useEffect(() => {
    let timer: number | undefined;
    let asking = false;
    let wanted = true;
    const refresh = async () => {
      clearTimeout(timer);
      if (asking || document.hidden) return;
      asking = true;
      const start = performance.now();
      const { value, status, reason } = await askOverview(session.token);
      asking = false;
      if (!wanted) return;
      if (status === UNKNOWN_TOKEN || status === FORBIDDEN) return session.end(reason);
      if (value) setReading({ latest: { overview: value, at: new Date() } });
      else setReading(({ latest }) => ({ latest, failure: reason }));
      const pause = Math.max(LEAST_PAUSE_MS, PAUSE_PER_ANSWER_TIME * (performance.now() - start));
      timer = setTimeout(refresh, Math.min(pause, LONGEST_PAUSE_MS));
    };
    void refresh();
    document.addEventListener("visibilitychange", refresh);
    return () => {
      wanted = false;
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", refresh);
    };
  }, [session]);
  return reading;
}
