import { useLayoutEffect, useState } from "preact/hooks";

/** Outlives the button, of which each view of the dashboard has its own. */
let lastChoice: boolean | undefined;

/** Sets the page's theme: the system's, until this is pressed. */
export function ThemeToggle() {
  const [system] = useState(() => matchMedia("(prefers-color-scheme: dark)"));
  const [systemDark, setSystemDark] = useState(system.matches);
  const [chosenDark, setChosenDark] = useState(lastChoice);
  const dark = chosenDark ?? systemDark;
  useLayoutEffect(() => {
    const follow = () => setSystemDark(system.matches);
    system.addEventListener("change", follow);
    return () => system.removeEventListener("change", follow);
  }, [system]);
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
  }, [dark]);
  const toggle = () => {
    lastChoice = !dark;
    setChosenDark(lastChoice);
  };
  return (
    <button type="button" onClick={toggle}>
      {dark ? "Light theme" : "Dark theme"}
    </button>
  );
}
