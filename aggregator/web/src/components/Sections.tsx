import { Fragment, type ComponentChildren } from "preact";

export interface Section {
  id: string;
  title: string;
  /** For its link, so that all of them fit the bar. */
  shortTitle?: string;
  /** Stands after its link. */
  control?: ComponentChildren;
  /** Without one, the section is left out. */
  body: ComponentChildren;
}

interface Props {
  label: string;
  sections: Section[];
  heading?: "h2" | "h3";
  /** Stands before the links. */
  control?: ComponentChildren;
  /** Stands before the first section. */
  children?: ComponentChildren;
}

/** Sections under a bar of links, which stays in view as long as they do. */
export function Sections({ label, sections, heading: Heading = "h2", control, children }: Props) {
  const present = sections.filter((section) => section.body);
  return (
    <>
      <nav aria-label={label}>
        {control}
        {present.map((section) => (
          <Fragment key={section.id}>
            <a href={`#${section.id}`}>{section.shortTitle ?? section.title}</a>
            {section.control}
          </Fragment>
        ))}
      </nav>
      {children}
      {present.map(({ id, title, body }) => (
        <section key={id} id={id} aria-label={title}>
          <Heading>{title}</Heading>
          {body}
        </section>
      ))}
    </>
  );
}
