import { useLayoutEffect, useRef, useState } from "preact/hooks";

export const FONT_SIZE = 12;
export const PLOT_STYLE = {
  fontSize: `${FONT_SIZE}px`,
  fontFamily: "inherit",
  overflow: "visible",
};

/** A plot that is drawn as wide as its container. */
export function Chart({ draw }: { draw: (width: number) => Element }) {
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0));
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    if (width > 0) box.current?.replaceChildren(draw(width));
  }, [draw, width]);
  return <div class="plot" ref={box} />;
}
