import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default typescript.config(
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error" } },
  {
    files: ["src/**/*.{ts,tsx}"],
    extends: [typescript.configs.strict, typescript.configs.stylistic],
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: ":matches(Identifier, JSXIdentifier)[name=/innerHTML/i]",
          message: "A report holds users' text, which must stay text.",
        },
      ],
    },
  },
  { files: ["**/*.{js,mjs}"], languageOptions: { globals: globals.node } },
  // Tests hand functions to the browser.
  { files: ["tests/**/*.js"], languageOptions: { globals: globals.browser } },
);
