/** A key figure, for a `dl` of class "figures". */
export function Figure(props: { label: string; value: string; detail: string; class?: string }) {
  return (
    <div class={props.class}>
      <dt>{props.label}</dt>
      <dd class="value">{props.value}</dd>
      <dd class="muted">{props.detail}</dd>
    </div>
  );
}
