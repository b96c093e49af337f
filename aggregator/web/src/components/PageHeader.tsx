import { ThemeToggle } from "./ThemeToggle";

export function PageHeader(props: { kind: string; name: string; detail: string }) {
  return (
    <header class="masthead">
      <div>
        <p class="eyebrow">{props.kind}</p>
        <h1>{props.name}</h1>
        <p class="muted">{props.detail}</p>
      </div>
      <ThemeToggle />
    </header>
  );
}
