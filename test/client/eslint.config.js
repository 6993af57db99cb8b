// Lints all of the repository's JavaScript when it is given to eslint --config from the top folder.
import js from "@eslint/js";

const globals = (names) => Object.fromEntries(names.split(" ").map((name) => [name, "readonly"]));

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  {
    // Only what UXP has, which is less than the browser that the type checker assumes.
    files: ["internal/photoshop/plugin/*.js"],
    languageOptions: { sourceType: "commonjs", globals: globals("WebSocket clearTimeout console crypto document localStorage setTimeout") },
  },
  { files: ["internal/web/page/*.js"], languageOptions: { globals: globals("document fetch setTimeout") } },
  {
    files: ["test/photoshop/**/*.js", "internal/photoshop/**/testdata/*.js"],
    languageOptions: {
      sourceType: "commonjs",
      globals: globals("Buffer URL __dirname clearTimeout console process queueMicrotask setImmediate setTimeout structuredClone"),
    },
  },
];
