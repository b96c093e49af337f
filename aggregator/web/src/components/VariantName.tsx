/** For a narrow column: browsers break a line at a hyphen, but not at an underscore. */
export function VariantName({ name }: { name: string }) {
  return <>{name.split(/(?<=_)/).map((part, index) => [index > 0 && <wbr />, part])}</>;
}
