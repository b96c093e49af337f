import { presentIn, shareOf, type Category } from "../../categories";
import { useFirstRows } from "../../components/useFirstRows";
import { formatPercent, formatSampledSeconds } from "../../format";
import type { Profile } from "../../profile";
import { isEmpty } from "../../profiled";
import { CategoryBar, CategoryName } from "./CategoryBar";
import { ProfileName, SideBySide } from "./SideBySide";

interface Props {
  profiles: Profile[];
  categories: Category[];
}

function Bars({ profiles, categories }: Props) {
  const { shown, control } = useFirstRows(profiles, { plural: "variants" });
  return (
    <div class="panel chart category-bars">
      {shown.map((profile) => (
        <div>
          <p>
            <strong>
              <ProfileName profile={profile} />
            </strong>
            {profile.metrics?.cpu_seconds !== undefined && (
              <span class="muted">
                {formatSampledSeconds(profile.metrics.cpu_seconds)} of CPU time
              </span>
            )}
          </p>
          {isEmpty(profile) ? (
            <p class="detail">No samples</p>
          ) : (
            <CategoryBar categories={categories} shares={profile.categories} labelled />
          )}
        </div>
      ))}
      {control}
    </div>
  );
}

export function Categories({ profiles, categories }: Props) {
  const present = presentIn(
    categories,
    profiles.map((profile) => profile.categories),
  );
  const unseen = categories.filter((category) => !present.includes(category));
  const rows = present.map(({ key, colour, meaning }) => ({
    name: <CategoryName name={key} colour={colour} />,
    definition: meaning,
    figure: (profile: Profile) => formatPercent(shareOf(profile.categories, key)),
  }));
  return (
    <>
      <p class="lead">The kinds of code that the CPU time of all threads went to.</p>
      <Bars profiles={profiles} categories={present} />
      <SideBySide label="Categories" heading="Category" profiles={profiles} groups={[{ rows }]} />
      {unseen.length > 0 && (
        <p class="more muted">No time in: {unseen.map(({ key }) => key).join(", ")}.</p>
      )}
    </>
  );
}
