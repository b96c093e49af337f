import { presentIn, shareOf, type Category } from "../../categories";
import { ColourSwatch } from "../../components/Legend";
import { formatPercent, shorten } from "../../format";
import type { Figures } from "../../profile";

const MOST_LETTERS = 24;

export function CategoryName({ name, colour }: { name: string; colour: string }) {
  return (
    <span class="category" title={name}>
      <ColourSwatch colour={colour} />
      &nbsp;{shorten(name, MOST_LETTERS)}
    </span>
  );
}

interface Props {
  categories: Category[];
  shares: Figures;
  /** The part of the full width that it takes. */
  length?: number;
  labelled?: boolean;
}

export function CategoryBar({ categories, shares, length = 1, labelled }: Props) {
  return (
    <div class="stacked-bar" style={{ width: `${length * 100}%` }}>
      {presentIn(categories, [shares]).map(({ key, colour }) => {
        const share = shareOf(shares, key) ?? 0;
        const text = `${key} ${formatPercent(share)}`;
        return (
          <span title={text} style={{ width: `${share * 100}%`, background: colour }}>
            {labelled && (
              <span>
                <b>{formatPercent(share)}</b> <span>{key}</span>
              </span>
            )}
          </span>
        );
      })}
    </div>
  );
}
