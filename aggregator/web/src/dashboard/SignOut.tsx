import type { Session } from "./session";

export function SignOut({ session }: { session: Session }) {
  return (
    <button type="button" onClick={() => session.end()}>
      Sign out
    </button>
  );
}
