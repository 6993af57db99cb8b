package config

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

func visionFrom(dir, text string) (Vision, error) {
	var s Settings
	values, err := parse(filepath.Join(dir, "config.toml"), []byte(text))
	if err == nil {
		err = s.apply(values)
	}
	return s.Vision, err
}

func TestVisionSettings(t *testing.T) {
	dir := t.TempDir()
	got, err := visionFrom(dir, `
		vision_worker = ["Env 3/python", "--Model=Meta/SAM"]
		vision_device = "CUDA"
		vision_reserve_mb = 0
		vision_threshold = 0.35
		vision_idle = "1m"`)
	want := Vision{Worker: []string{filepath.Join(dir, "Env 3", "python"), "--Model=Meta/SAM"}, Device: "cuda", ReserveMB: new(0), Threshold: 0.35, Idle: time.Minute}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for text, words := range map[string]string{
		`vision_worker = []`: "empty", `vision_device = "gpu"`: `"gpu"`, `vision_reserve_mb = -1`: `"-1"`,
		`vision_threshold = 1`: "0.01 to 0.99", `vision_slope = "nan"`: "0.25 to 8", `vision_timeout = 0`: "above zero",
	} {
		if _, err := visionFrom(dir, text); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%s gives %v", text, err)
		}
	}
}
