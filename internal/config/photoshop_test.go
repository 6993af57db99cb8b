package config

import "testing"

func TestParsePorts(t *testing.T) {
	for given, want := range map[string]string{
		"5000": "5000", "5000 - 5002": "5000-5002", "6000, 5000-5001,5000": "5000,5001,6000", "65504-65535": "65504-65535",
		"": "", "80": "", "5002-5000": "", "5000-5032": "", "5000-": "", "65536": "", "5000;5001": "",
	} {
		if got, err := ParsePorts(given); got.String() != want || (err != nil) != (want == "") {
			t.Errorf("%q gives %q, %v; want %q", given, got, err, want)
		}
	}
}
