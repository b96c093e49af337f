// Which sections the loops of one profile get.
import type { Section } from "../../components/Sections";
import type { Profile } from "../../profile";
import { LoopBuckets } from "./LoopBuckets";
import { LoopDetail } from "./LoopDetail";
import type { Counterparts } from "./LoopFacts";
import { LoopModel } from "./LoopModel";
import { LoopTable } from "./LoopTable";
import { curvesOf, WhatIfCurves } from "./WhatIfCurves";

const NO_COUNTERPARTS: Counterparts = { profiles: [], rows: [] };

export function loopSections(profile: Profile, counterparts = NO_COUNTERPARTS): Section[] {
  const summary = profile.loop_summary;
  const hasLoops = profile.loops.length > 0;
  const curves = curvesOf(profile);
  return [
    {
      id: "loops",
      title: "Loops",
      body: (summary ?? hasLoops) && (
        <>
          {summary && <LoopModel summary={summary} />}
          {hasLoops && <LoopTable profile={profile} />}
        </>
      ),
    },
    {
      id: "loop",
      title: "Loop detail",
      body: hasLoops && <LoopDetail profile={profile} counterparts={counterparts} />,
    },
    {
      id: "what-ifs",
      title: "What-ifs",
      body: hasLoops && curves.length > 0 && <WhatIfCurves curves={curves} />,
    },
    {
      id: "loop-sizes",
      title: "Loop sizes",
      body: summary && summary.loop_count > 0 && <LoopBuckets summary={summary} />,
    },
  ];
}
