package cli

import (
	"errors"
	"strings"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/workflow"
)

func TestASummaryNamesEachFailureAndGivesEachHintOnce(t *testing.T) {
	taken := fault.New(fault.FileExists, "it exists").WithHint("Choose another folder.")
	report := workflow.Report{Done: 1, Failed: 2, All: []workflow.Outcome{{File: "a", Error: taken}, {File: "b"}, {File: "c", Error: taken}}}
	var said strings.Builder
	err := summarize(&said, report)
	if want := "a: it exists\nc: it exists\nChoose another folder.\n1 done, 0 already done, 2 failed\n"; said.String() != want || !errors.Is(err, errReported) {
		t.Errorf("got %q, %v", &said, err)
	}
}
