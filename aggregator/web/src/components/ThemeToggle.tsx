import { useLayoutEffect, useState } from "preact/hooks";

/** Sets the page's theme: the system's, until this is pressed. */
export function ThemeToggle() {
  const [system] = useState(() => matchMedia("(prefers-color-scheme: dark)"));
  const [systemDark, setSystemDark] = useState(system.matches);
  const [chosenDark, setChosenDark] = useState<boolean>();
  const dark = chosenDark ?? systemDark;
  useLayoutEffect(() => {
    const follow = () => setSystemDark(system.matches);
    system.addEventListener("change", follow);
    return () => system.removeEventListener("change", follow);
  }, [system]);
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
  }, [dark]);
  return (
    <button type="button" onClick={() => setChosenDark(!dark)}>
      {dark ? "Light theme" : "Dark theme"}
    </button>
  );
}
