import js from "@eslint/js";

// The page's files are joined into one script, so only tsc, which reads them all, can say what is defined.
export default [js.configs.recommended, {
  languageOptions: { ecmaVersion: 2022, sourceType: "script" },
  rules: {
    "no-undef": "off",
    "no-unused-vars": ["error", { vars: "local" }],
    "no-eval": "error",
    "no-var": "error",
    "prefer-const": "error",
    eqeqeq: "error",
    "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML", "write"].map((property) =>
      ({ property, message: "Users' text must stay text: use element()." }))],
  },
}];
