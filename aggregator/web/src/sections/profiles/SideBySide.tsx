import type { ComponentChildren } from "preact";
import { Badge } from "../../components/Badge";
import { useFirstRows } from "../../components/useFirstRows";
import { VariantName } from "../../components/VariantName";
import type { Profile } from "../../profile";
import { flawOf } from "../../profiled";

export const MOST_VARIANT_COLUMNS = { most: 5, plural: "variants" };

interface FigureRow {
  name: ComponentChildren;
  definition: string;
  figure: (profile: Profile) => string;
}

interface Props {
  label: string;
  /** Of the names. */
  heading: string;
  profiles: Profile[];
  groups: { title?: string; rows: FigureRow[] }[];
}

export function ProfileName({ profile }: { profile: Profile }) {
  const flaw = flawOf(profile);
  return (
    <>
      <VariantName name={profile.variant} /> {flaw && <Badge tone="warn">{flaw}</Badge>}
    </>
  );
}

/** Named figures, with a column for each profile. */
export function SideBySide({ label, heading, profiles, groups }: Props) {
  const { shown, control } = useFirstRows(profiles, MOST_VARIANT_COLUMNS);
  return (
    <>
      <div class="panel scrolls" role="group" aria-label={label} tabIndex={0}>
        <table class="by-variant">
          <thead>
            <tr>
              <th scope="col">{heading}</th>
              {shown.map((profile) => (
                <th scope="col" class="number variant">
                  <ProfileName profile={profile} />
                </th>
              ))}
              <th scope="col" class="definition">
                Meaning
              </th>
            </tr>
          </thead>
          {groups.map(({ title, rows }) => (
            <tbody>
              {title && (
                <tr class="group">
                  <th scope="rowgroup" colSpan={shown.length + 2}>
                    {title}
                  </th>
                </tr>
              )}
              {rows.map(({ name, definition, figure }) => (
                <tr>
                  <th scope="row">{name}</th>
                  {shown.map((profile) => (
                    <td class="number">{figure(profile)}</td>
                  ))}
                  <td class="definition detail">{definition}</td>
                </tr>
              ))}
            </tbody>
          ))}
        </table>
      </div>
      {control}
    </>
  );
}
