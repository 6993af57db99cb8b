package config

import "time"

// Toonz says where OpenToonz's programs are. Empty values mean the usual places.
type Toonz struct {
	// Composer, Converter and FFmpeg are paths, or names to look up on PATH.
	Composer, Converter, FFmpeg string
	// Stuff is the installed stuff folder, of which only the library is read.
	Stuff string
	// Timeout is how long a program may go without finishing a frame. Zero means the default.
	Timeout time.Duration
}

var toonzSettings = []setting{
	toonzProgram("tcomposer", "OpenToonz's rendering `PROGRAM` (default: found in the usual places)", func(t *Toonz) *string { return &t.Composer }),
	toonzProgram("tconverter", "OpenToonz's converting `PROGRAM` (default: beside tcomposer)", func(t *Toonz) *string { return &t.Converter }),
	toonzProgram("ffmpeg", "the ffmpeg `PROGRAM`, for MP4 (default: found in the usual places)", func(t *Toonz) *string { return &t.FFmpeg }),
	{
		key: "toonz_stuff", isPath: true, usage: "OpenToonz's stuff `FOLDER`, for its textures and shaders (default: found in the usual places)",
		set: func(s *Settings, items []string) error { s.Toonz.Stuff = items[0]; return nil },
	},
	{
		key: "toonz_timeout", usage: "`TIME` that OpenToonz may spend on one frame (default: 10m)",
		set: func(s *Settings, items []string) error {
			var parsed Settings
			err := setJobAfter(&parsed, items)
			s.Toonz.Timeout = parsed.JobAfter
			return err
		},
	},
}

func toonzProgram(key, usage string, field func(*Toonz) *string) setting {
	return setting{key: key, isProgram: true, usage: usage, set: func(s *Settings, items []string) error {
		*field(&s.Toonz) = items[0]
		return checkProgram(items, "the program")
	}}
}
