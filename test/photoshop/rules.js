// Rules for values. A rule takes a value and its name, and returns what is wrong with it, or "".
"use strict";

const { inspect } = require("node:util");

const rule = (wanted, holds) => (value, name) =>
  holds(value) ? "" : `${name} must be ${wanted}, not ${inspect(value, { depth: 2, breakLength: Infinity, maxArrayLength: 8 })}`;

const anything = () => "";
const string = rule("a string", (v) => typeof v === "string");
const boolean = rule("a boolean", (v) => typeof v === "boolean");
const callback = rule("a function", (v) => typeof v === "function");
const number = (low = -Infinity, high = Infinity) =>
  rule(`a number from ${low} to ${high}`, (v) => Number.isFinite(v) && v >= low && v <= high);
const integer = (low = -Infinity, high = Infinity) =>
  rule(`an integer from ${low} to ${high}`, (v) => Number.isInteger(v) && v >= low && v <= high);
const oneOf = (...values) => rule(`one of ${values.join(", ")}`, (v) => values.includes(v));
const optional = (inner) => (value, name) => (value === undefined ? "" : inner(value, name));

/** Accepts what any of the rules accepts. Otherwise it reports every rule's objection. */
const either = (...rules) => (value, name) => {
  const problems = rules.map((inner) => inner(value, name));
  return problems.includes("") ? "" : [...new Set(problems)].join("; or ");
};

const first = (problems) => problems.find(Boolean) ?? "";

const list = (inner, least = 0, most = Infinity) => (value, name) =>
  rule(`a list of ${least} to ${most}`, (v) => Array.isArray(v) && v.length >= least && v.length <= most)(value, name) ||
  first(value.map((entry, i) => inner(entry, `${name}[${i}]`)));

/** Accepts an object with no keys but these. A key that ends in "?" may be left out, and a string stands for itself. */
const shape = (fields) => (value, name) => {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return rule("an object", () => false)(value, name);
  const wrong = first(Object.entries(fields).map(([marked, field]) => {
    const key = marked.replace(/\?$/, "");
    const inner = typeof field === "string" ? oneOf(field) : field;
    return (key === marked ? inner : optional(inner))(value[key], `${name}.${key}`);
  }));
  const unknown = Object.keys(value).find((key) => !Object.hasOwn(fields, key) && !Object.hasOwn(fields, `${key}?`));
  return wrong || (unknown ? `${name}.${unknown} is not a confirmed key` : "");
};

/** Chooses the rule by the object's `_obj`. */
const byClass = (rules) => (value, name) =>
  oneOf(...Object.keys(rules))(value?._obj, `${name}._obj`) || shape({ _obj: string, ...rules[value._obj] })(value, name);

const unit = (kind, inner = number()) => shape({ _unit: kind, _value: inner });
const enumerated = (type, ...values) => shape({ _enum: type, _value: oneOf(...values) });
const sides = (inner) => ({ left: inner, top: inner, right: inner, bottom: inner });

module.exports = {
  rule, anything, string, boolean, callback, number, integer, oneOf, optional, either, list, shape, byClass, unit, enumerated, sides,
};
