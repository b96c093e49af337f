// Columns that several of the profiles' tables have.
import { colourOf, keysByShare, shareOf, type Category } from "../../categories";
import { numberColumn } from "../../components/columns";
import { FunctionName } from "../../components/FunctionName";
import type { Column } from "../../components/SortableTable";
import { dotted, formatFinePercent, formatPercent, formatPlace } from "../../format";
import type { Figures, SourcePlace } from "../../profile";
import { CategoryName } from "./CategoryBar";

const MOST_CATEGORY_COLUMNS = 5;

export function functionColumn<Row extends SourcePlace & { module: string }>(
  nameOf: (row: Row) => string,
): Column<Row> {
  return {
    heading: "Function",
    class: "name",
    cell: (row) => (
      <>
        <FunctionName name={nameOf(row)} />
        <div class="detail">{dotted([row.module, formatPlace(row)])}</div>
      </>
    ),
    sortKey: nameOf,
  };
}

export function shareColumn<Row extends { share: number }>(
  colour: (row: Row) => string,
): Column<Row> {
  return {
    ...numberColumn<Row>("Share", (row) => row.share, formatFinePercent),
    cell: (row) => (
      <>
        {formatFinePercent(row.share)}
        <div class="share-bar">
          <span style={{ width: `${row.share * 100}%`, background: colour(row) }} />
        </div>
      </>
    ),
    sortsAtFirst: true,
  };
}

export function categoryColumn<Row extends { category: string }>(
  categories: Category[],
): Column<Row> {
  return {
    heading: "Category",
    cell: ({ category }) =>
      category && <CategoryName name={category} colour={colourOf(categories, category)} />,
    sortKey: (row) => row.category,
  };
}

/** A column of shares for each of the few categories that are largest in any of the rows. */
export function largestCategoryColumns<Row>(
  categories: Category[],
  rows: Row[],
  sharesOf: (row: Row) => Figures,
): Column<Row>[] {
  const largest = keysByShare(rows.map(sharesOf)).slice(0, MOST_CATEGORY_COLUMNS);
  return categories
    .filter(({ key }) => largest.includes(key))
    .map(({ key, colour }) =>
      numberColumn<Row>(
        <CategoryName name={key} colour={colour} />,
        (row) => shareOf(sharesOf(row), key),
        formatPercent,
      ),
    );
}
