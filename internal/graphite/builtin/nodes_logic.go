package builtin

import "github.com/easel/easel/internal/pixel/vector"

func logicNodes() map[string]definition {
	return map[string]definition{
		"BoolValue":  giving(func(c *call) bool { return c.flag("bool_value") }),
		"LogicalNot": giving(func(c *call) bool { return !c.flag("input") }),
		"LogicalAnd": giving(func(c *call) bool { return c.flag("value") && c.flag("other_value") }),
		"LogicalOr":  giving(func(c *call) bool { return c.flag("value") || c.flag("other_value") }),
		"Equals":     giving(equal),
		"NotEquals":  giving(func(c *call) bool { return !equal(c) }),
		"LessThan": giving(func(c *call) bool {
			return c.operand("value") < c.operand("other_value") || c.flag("or_equal") && equal(c)
		}),
		"GreaterThan": giving(func(c *call) bool {
			return c.operand("value") > c.operand("other_value") || c.flag("or_equal") && equal(c)
		}),
		"Switch": {lazy: []string{"if_true", "if_false"}, run: func(c *call) value {
			if c.flag("condition") {
				return c.demand("if_true", c.setting)
			}
			return c.demand("if_false", c.setting)
		}},
	}
}

func equal(c *call) bool {
	switch first := c.item("value").element.(type) {
	case bool:
		return first == c.flag("other_value")
	case string:
		return first == c.text("other_value")
	case vector.Point:
		return first == c.pair("other_value")
	}
	return c.operand("value") == c.operand("other_value")
}
