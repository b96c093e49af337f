import type { ComponentChildren } from "preact";
import { ThemeToggle } from "../components/ThemeToggle";

export function Masthead({ detail, children }: { detail?: string; children?: ComponentChildren }) {
  return (
    <header class="masthead">
      <div>
        <p class="eyebrow">qaas dashboard</p>
        <h1>{location.hostname}</h1>
        <p class="muted">{detail}</p>
      </div>
      <div class="controls">
        <ThemeToggle />
        {children}
      </div>
    </header>
  );
}
