package level

import "testing"

func TestSplit(t *testing.T) {
	custom := Naming{Custom: true, AnyScript: true, Letters: 2}
	for _, c := range []struct {
		naming               Naming
		file, level, drawing string
	}{
		{Naming{}, "a.0001.png", "a..png", "0001"},
		{Naming{}, "a.12b.TIF", "a..TIF", "0012b"},
		{Naming{}, "my_a_0007.tga", "my_a_.tga", "0007"},
		{Naming{}, "a.v2.3.png", "a.v2..png", "0003"},
		{Naming{}, "IMG_1700000000000.jpg", "IMG_.jpg", "-807049216"},
		{Naming{}, "IMG_1701000000000.jpg", "IMG_.jpg", "192950784"},
		{Naming{}, "a0001.png", "a0001.png", "-"},
		{Naming{}, "0001.png", "0001.png", "-"},
		{Naming{}, "a.v2_0001.png", "a.v2_0001.png", "-"},
		{Naming{}, "a.1ab.png", "a.1ab.png", "-"},
		{Naming{}, "a.1あ.png", "a.1あ.png", "-"},
		{Naming{}, "a.-.png", "a.-.png", "-"},
		{Naming{}, "a..png", "a..png", "-"},
		{Naming{}, "a_0001.psd", "a_0001.psd", "-"},
		{Naming{}, "a.0001.tlv", "a.0001.tlv", "-"},
		{custom, "a.v2_1あい.png", "a.v2_.png", "0001あい"},
		{custom, "a.1abc.png", "a.1abc.png", "-"},
	} {
		if name, drawing := c.naming.Split(c.file); name != c.level || drawing.String() != c.drawing {
			t.Errorf("%s is drawing %s of %s, want %s of %s", c.file, drawing, name, c.drawing, c.level)
		}
	}
}

func TestRanges(t *testing.T) {
	if got := Ranges([]Drawing{{7, ""}, {2, ""}, {1, ""}, {3, ""}, {3, "a"}, {2, ""}, Unnumbered}); got != "unnumbered, 1-3, 3a, 7" {
		t.Error(got)
	}
}
