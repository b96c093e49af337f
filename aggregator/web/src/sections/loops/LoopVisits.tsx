import { createContext, type ComponentChildren } from "preact";
import { useContext, useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { Loop } from "../../loop";
import { loopAt, type ProfiledLoop } from "../../loopAddress";
import type { Profile } from "../../profile";

const LastVisit = createContext<ProfiledLoop | undefined>(undefined);

/** The loop whose detail is shown: the one last linked to, or else the hottest. */
export function useOpenLoop(profile: Profile): Loop | undefined {
  const visit = useContext(LastVisit);
  return visit?.profile === profile ? visit.loop : profile.loops[0];
}

interface Props {
  profiles: Profile[];
  chooseProfile?: (profile: Profile) => void;
  children: ComponentChildren;
}

/** Follows links to loops, and brings the detail among its children into view. */
export function LoopVisits({ profiles, chooseProfile, children }: Props) {
  const [visit, setVisit] = useState<ProfiledLoop>();
  useLayoutEffect(() => {
    const follow = () => {
      const target = loopAt(location.hash, profiles);
      if (!target) return;
      chooseProfile?.(target.profile);
      setVisit(target);
    };
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, [profiles, chooseProfile]);
  useEffect(() => {
    if (!visit) return;
    document.getElementById("loop")?.scrollIntoView();
    document.getElementById("loop-title")?.focus({ preventScroll: true });
  }, [visit]);
  return <LastVisit.Provider value={visit}>{children}</LastVisit.Provider>;
}
