import type { ComponentChildren } from "preact";
import { ViewLink } from "./navigation";
import type { Session } from "./session";
import { SignOut } from "./SignOut";

interface Props {
  session: Session;
  /** Without it, there is no such button. */
  refresh?: () => void;
  /** A link to what stands between this page and the overview. */
  children?: ComponentChildren;
}

export function WayBack({ session, refresh, children }: Props) {
  return (
    <div class="way-back on-screen">
      <p>
        <ViewLink>← Dashboard</ViewLink>
        {children && [" / ", children]}
      </p>
      <div class="controls">
        {refresh && (
          <button type="button" onClick={refresh}>
            Refresh
          </button>
        )}
        <SignOut session={session} />
      </div>
    </div>
  );
}
