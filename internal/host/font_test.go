package host

import (
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/typeset"
)

func TestFindFont(t *testing.T) {
	names := []string{"Times Roman", "Times New Roman Regular", "Times New Roman Bold Italic", "Lato Light", "Lato Bold", "Sans-serif"}
	for text, want := range map[typeset.Text]int{
		{Font: "times"}: 0, {Font: "Times New Roman"}: 1, {Font: "times-new-roman bold", Italic: true}: 2,
		{Font: "LatoLight"}: 3, {Font: "Lato", Bold: true}: 4, {Font: "sans-serif"}: 5,
	} {
		if got, err := FindFont("App", names, text); got != want || err != nil {
			t.Errorf("%+v: got %d, %v, want %d", text, got, err, want)
		}
	}
	for _, font := range []string{"Lato", "Times New"} {
		if _, err := FindFont("App", names, typeset.Text{Font: font}); fault.CodeOf(err) != fault.FontNotFound {
			t.Errorf("%s: got %v, want FONT_NOT_FOUND", font, err)
		}
	}
}
