import { useEffect } from "preact/hooks";

export function useTitle(title?: string) {
  useEffect(() => {
    const before = document.title;
    if (title) document.title = title;
    return () => {
      document.title = before;
    };
  }, [title]);
}
