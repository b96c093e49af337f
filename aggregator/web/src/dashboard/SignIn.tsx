import { useState } from "preact/hooks";
import { Sentence } from "../components/Sentence";
import { Alert } from "./Alert";
import { askOverview } from "./controller";
import { Masthead } from "./Masthead";
import { tokenIn } from "./session";

const LARGEST_ACCESS_FILE = 1 << 20;

interface Props {
  whyEnded?: string;
  onAccepted: (token: string) => void;
}

export function SignIn({ whyEnded, onAccepted }: Props) {
  const [typed, setTyped] = useState("");
  const [refusal, setRefusal] = useState(whyEnded);
  const [asking, setAsking] = useState(false);
  const signIn = async (text: string) => {
    const token = tokenIn(text);
    if (!token) return setRefusal("found no whole token, which is `qaas_` and 64 more characters");
    setRefusal(undefined);
    setAsking(true);
    const { value, reason } = await askOverview(token);
    setAsking(false);
    if (value) onAccepted(token);
    else setRefusal(reason);
  };
  const submit = (event: Event) => {
    event.preventDefault();
    void signIn(typed);
  };
  const pick = async (input: HTMLInputElement) => {
    const start = input.files?.[0]?.slice(0, LARGEST_ACCESS_FILE);
    if (!start) return;
    const text = await start.text().catch(() => undefined);
    // Or picking the same file again would be no change.
    input.value = "";
    if (text === undefined) setRefusal("the browser cannot read this file");
    else await signIn(text);
  };
  return (
    <>
      <Masthead />
      <main>
        <form class="panel sign-in" aria-label="Sign in" onSubmit={submit}>
          <h2>Sign in</h2>
          <p class="lead">
            Use the access file that you give to <code>qaas --access</code>. Only its token is sent,
            and this tab keeps it until you sign out or close the tab.
          </p>
          {refusal && (
            <Alert tone="bad" word="Not signed in">
              <Sentence text={refusal} />
            </Alert>
          )}
          <label for="token">Paste the token, or the whole file</label>
          <div class="token">
            <input
              id="token"
              type="password"
              autocomplete="off"
              autofocus
              placeholder="qaas_…"
              value={typed}
              onInput={(event) => setTyped(event.currentTarget.value)}
            />
            <button type="submit" disabled={asking}>
              Sign in
            </button>
          </div>
          <label for="file">Or pick the file</label>
          <input id="file" type="file" onChange={(event) => pick(event.currentTarget)} />
        </form>
      </main>
    </>
  );
}
