import type { ComponentChildren } from "preact";
import { fragmentOf, type ProfiledLoop } from "../../loopAddress";

interface Props {
  /** Without one there is only the text, since a profile does not list every loop. */
  to: ProfiledLoop | undefined;
  title?: string;
  children: ComponentChildren;
}

export function LoopLink({ to, title, children }: Props) {
  if (!to) return <span title={title}>{children}</span>;
  const fragment = fragmentOf(to);
  // Browsers announce only a new fragment, but the reader may have scrolled away since.
  const revisit = () => location.hash === fragment && dispatchEvent(new Event("hashchange"));
  return (
    <a class="loop-link" href={fragment} title={title} onClick={revisit}>
      {children}
    </a>
  );
}
