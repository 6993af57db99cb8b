//go:build linux

package test

import (
	"flag"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

var updateManual = flag.Bool("manual", false, "put the benchmarks' tables into docs/performance.md")

// table is Markdown. Its first row is the head.
type table [][]string

func (t *table) add(cells ...string) { *t = append(*t, cells) }

func (t table) String() string {
	var text strings.Builder
	for i, row := range t {
		fmt.Fprintf(&text, "| %s |\n", strings.Join(row, " | "))
		if i == 0 {
			fmt.Fprintf(&text, "|%s\n", strings.Repeat("---|", len(row)))
		}
	}
	return text.String()
}

func (t table) withoutEmptyColumns() table {
	for column := len(t[0]) - 1; column > 0; column-- {
		if !slices.ContainsFunc(t[1:], func(row []string) bool { return row[column] != "" }) {
			for i := range t {
				t[i] = slices.Delete(t[i], column, column+1)
			}
		}
	}
	return t
}

// publish prints a table, and with -manual puts it between the manual's two marks of that name, if it has them.
func (t table) publish(b *testing.B, name string) {
	const manual = "../docs/performance.md"
	if len(t) < 2 {
		return
	}
	mark := "<!-- " + name + " -->\n"
	fmt.Printf("\n%s%s\n", mark, t)
	if parts := strings.Split(string(readFile(b, manual)), mark); *updateManual && len(parts) == 3 {
		parts[1] = "\n" + t.String() + "\n"
		check(b, os.WriteFile(manual, []byte(strings.Join(parts, mark)), 0o600))
	}
}

func milliseconds(d time.Duration) string {
	if d == 0 {
		return ""
	} else if d < 10*time.Millisecond {
		return fmt.Sprintf("%.1f", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.0f", d.Seconds()*1000)
}

func (c cost) String() string {
	if c == (cost{}) {
		return ""
	}
	return fmt.Sprintf("%s / %s / %.0f", milliseconds(c.wall), milliseconds(c.cpu), c.peakMB)
}

// ratio is empty if either was not measured, and bold if it is above the limit.
func ratio[T time.Duration | float64](ours, theirs T, limit float64) string {
	if ours == 0 || theirs == 0 {
		return ""
	}
	value := float64(ours) / float64(theirs)
	if value > limit {
		return fmt.Sprintf("**%.2f**", value)
	}
	return fmt.Sprintf("%.2f", value)
}

// output is a picture's size as a file, if it is one, and how far it is from the reference.
type output struct {
	bytes        int64
	squaredError float64
}

func (o output) String() string {
	quality := "exact"
	if o.squaredError > 0 {
		quality = fmt.Sprintf("%.1f dB", 10*math.Log10(255*255/o.squaredError))
	}
	switch {
	case o.bytes == 0:
		return quality
	case o.bytes < 1<<20:
		return fmt.Sprintf("%d KB, %s", o.bytes>>10, quality)
	}
	return fmt.Sprintf("%.1f MB, %s", float64(o.bytes)/(1<<20), quality)
}

// judge compares a file with the named edit of sharp's open document.
func (s sharpServer) judge(path string, reference ...any) output {
	info, err := os.Stat(s.path(path))
	check(s.t, err)
	verdict, _ := s.do(append(sharpJob{"judge", path}, reference...)...)
	return output{info.Size(), verdict.SquaredError}
}
