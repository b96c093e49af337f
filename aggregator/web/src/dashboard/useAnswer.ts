import { useEffect, useState } from "preact/hooks";
import { UNKNOWN_TOKEN, type Answer } from "./controller";
import type { Session } from "./session";

/** Asks once, and again after `refresh`. */
export function useAnswer<Value>(
  ask: (token: string, id: string) => Promise<Answer<Value>>,
  id: string,
  session: Session,
) {
  const [answer, setAnswer] = useState<Answer<Value>>();
  useEffect(() => {
    if (answer) return;
    let wanted = true;
    void ask(session.token, id).then((given) => {
      if (!wanted) return;
      if (given.status === UNKNOWN_TOKEN) session.end(given.reason);
      else setAnswer(given);
    });
    return () => {
      wanted = false;
    };
  }, [ask, id, session, answer]);
  return { answer, refresh: () => setAnswer(undefined) };
}
