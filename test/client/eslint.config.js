// Lints all of the repository's JavaScript when it is given to eslint --config from the top folder.
import js from "@eslint/js";

export default [js.configs.recommended, { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } }];
