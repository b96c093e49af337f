import { Figure } from "../../components/Figure";
import { formatCount } from "../../format";
import type { Sampling } from "../../profile";

export function SamplesFigure({ sampling: { samples, lost_samples } }: { sampling: Sampling }) {
  const lost = Number(lost_samples) > 0;
  return (
    <Figure
      label="Samples"
      class={lost ? "lossy" : undefined}
      value={formatCount(samples)}
      detail={lost ? `${formatCount(lost_samples)} lost` : "None lost"}
    />
  );
}
