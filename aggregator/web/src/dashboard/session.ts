// The token, which is kept for this tab only.
import { useMemo, useState } from "preact/hooks";

const KEY = "qaas-token";

export interface Session {
  token: string;
  /** The sign-in form shows the reason. */
  end: (reason?: string) => void;
}

/** From a token, or from a whole access file. */
export function tokenIn(text: string): string | undefined {
  return /qaas_[0-9a-f]{64}/.exec(text)?.[0];
}

/** A browser that blocks sites' data throws here. The token then lasts until a reload. */
function storage(): Storage | undefined {
  try {
    return sessionStorage;
  } catch {
    return undefined;
  }
}

export function useSession() {
  const [token, setToken] = useState(() => storage()?.getItem(KEY));
  const [whyEnded, setWhyEnded] = useState<string>();
  const session = useMemo((): Session | undefined => {
    const end = (reason?: string) => {
      storage()?.removeItem(KEY);
      setToken(undefined);
      setWhyEnded(reason);
    };
    return token ? { token, end } : undefined;
  }, [token]);
  const begin = (accepted: string) => {
    storage()?.setItem(KEY, accepted);
    setToken(accepted);
  };
  return { session, whyEnded, begin };
}
