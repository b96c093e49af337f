// A loop's place in the page's address, so that it can be bookmarked and Back leads to it.
import type { Loop } from "./loop";
import type { Profile } from "./profile";

export interface ProfiledLoop {
  profile: Profile;
  loop: Loop;
}

export function findLoop(profile: Profile | undefined, id?: number): ProfiledLoop | undefined {
  const loop = profile?.loops.find((listed) => listed.id === id);
  return profile && loop && { profile, loop };
}

export function fragmentOf({ profile, loop }: ProfiledLoop): string {
  return `#loop-${loop.id}-${encodeURIComponent(profile.variant)}`;
}

export function loopAt(fragment: string, profiles: Profile[]): ProfiledLoop | undefined {
  const id = Number(/^#loop-(\d+)-/.exec(fragment)?.[1]);
  return profiles
    .map((profile) => findLoop(profile, id))
    .find((found) => found && fragmentOf(found) === fragment);
}
