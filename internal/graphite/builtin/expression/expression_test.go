package expression

import (
	"errors"
	"math"
	"strings"
	"testing"
)

func TestFormulas(t *testing.T) {
	for text, want := range map[string]float64{
		"A - B - 1": 0, "-A^2": -9, "2^3^2": 512, "2^-1": 0.5, "1 / 2A": 1.5, "A(B + 1)": 9, "a b": 6, "A! + 1": 7,
		"-7 % A": -1, "1 + 1 == B && !0": 1, "A ≤ B || 0": 0, "if(A > B, 4, 5)": 4, ".5e1": 5, "2 π": 2 * math.Pi,
		"asec(1) + coth(inf)": 1, "log(8, B)": 3, "lcm(4, 6)": 12, "remap(A, 2, 4, 10, 20)": 15, "\u00a0A\n": 3,
	} {
		formula, err := Parse(text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := formula(3, 2); !(math.Abs(got-want) < 1e-12) {
			t.Errorf("%s is %g, want %g", text, got, want)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"": "ends too soon", "(A": "ends too soon", "A 2": `"2" is out of place`, "A * * B": `"*" is out of place`, "+1": `"+" is out of place`,
		"C": `"C" is neither`, "nan": `"nan" is neither`, "1.2.3": `"1.2.3" is neither`, "A = B": `"="`, "max(A, B)": "no function max",
		"sin(A, B)": "takes 2 arguments", strings.Repeat("(", 5000): "longer",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s: got %v, want %s", text, err, want)
		}
	}
	if _, err := Parse("2i"); !errors.Is(err, ErrComplex) {
		t.Error(err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("if(A > 2 && !B, -sin(2pi A)^2, 3! % gcd(A, B))")
	f.Fuzz(func(_ *testing.T, text string) {
		if formula, err := Parse(text); err == nil {
			formula(3, -2)
		}
	})
}
