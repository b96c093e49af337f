import { colourOf, type Category } from "../../categories";
import { Badge } from "../../components/Badge";
import { SearchableTable } from "../../components/SearchableTable";
import type { Column } from "../../components/SortableTable";
import type { LibraryProfile } from "../../profile";
import { categoryColumn, shareColumn } from "./columns";

const searchText = ({ name, path, category, problem }: LibraryProfile) =>
  [name, path, category, problem].join(" ");

function NameCell({ name, path, problem }: LibraryProfile) {
  return (
    <>
      <code>{name}</code> {path !== name && <span class="detail">{path}</span>}
      {problem && (
        <div>
          <Badge tone="warn">no names</Badge> {problem}
        </div>
      )}
    </>
  );
}

function columnsOf(categories: Category[]): Column<LibraryProfile>[] {
  const share = shareColumn<LibraryProfile>((library) => colourOf(categories, library.category));
  return [
    { heading: "Library", class: "name", cell: NameCell, sortKey: (library) => library.name },
    {
      ...share,
      cell: (library) =>
        library.seen ? share.cell(library) : <Badge tone="plain">not seen</Badge>,
    },
    categoryColumn(categories),
  ];
}

export function Libraries(props: { libraries: LibraryProfile[]; categories: Category[] }) {
  return (
    <SearchableTable
      label="Libraries"
      search={{ noun: "library", hint: "Filter by name or path", textOf: searchText }}
      columns={columnsOf(props.categories)}
      rows={props.libraries}
      isPinned={(library) => library.problem !== ""}
    >
      The programs and libraries that were loaded. One that was not seen has no sample in it.
    </SearchableTable>
  );
}
