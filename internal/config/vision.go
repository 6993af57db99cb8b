package config

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// Vision says how models are run. Zero values mean the defaults.
type Vision struct {
	// Worker is a program and its arguments. Empty means Easel's own worker.
	Worker []string
	// Models is the folder that pulled models go to.
	Models string
	// Words, Points and Subject are folders with models of the user's own, which take the place of pulled ones.
	Words, Points, Subject string
	// Runtime is ONNX Runtime's library.
	Runtime string

	Device, Precision, Offload string
	// ReserveMB is the GPU memory that is left to other programs.
	ReserveMB *int
	// Threshold and Slope shape the masks for words. Zero means that one was not set.
	Threshold, Slope float64
	// Timeout is how long a worker may take over one answer, and Idle how long it stays with nothing to do.
	Timeout, Idle time.Duration
}

var visionSettings = []setting{
	{
		key: "vision_worker", shape: folders, isProgram: true, takesArguments: true,
		usage: "`PROGRAM` of another vision worker; repeat it for each argument (default: Easel's own)",
		set: func(s *Settings, items []string) error {
			s.Vision.Worker = items
			return checkProgram(items, "the worker's program")
		},
	},
	visionPath("vision_models", "`FOLDER` for pulled models (default: models in the state folder)", func(v *Vision) *string { return &v.Models }),
	visionPath("vision_words", "`FOLDER` of your own CLIPSeg model", func(v *Vision) *string { return &v.Words }),
	visionPath("vision_points", "`FOLDER` of your own SAM 2 model", func(v *Vision) *string { return &v.Points }),
	visionPath("vision_subject", "`FOLDER` of your own salient-subject model", func(v *Vision) *string { return &v.Subject }),
	visionPath("onnxruntime", "ONNX Runtime's library `FILE` (default: the pulled one, or found in the usual places)", func(v *Vision) *string { return &v.Runtime }),
	visionChoice("vision_device", "`DEVICE` that runs models", func(v *Vision) *string { return &v.Device }, "cpu", "cuda"),
	visionChoice("vision_precision", "`PRECISION` of models", func(v *Vision) *string { return &v.Precision }, "float32", "float16", "bfloat16"),
	visionChoice("vision_offload", "`WAY` to keep weights off a small GPU", func(v *Vision) *string { return &v.Offload }, "none", "sequential"),
	{
		key: "vision_reserve_mb", usage: "`N` megabytes of GPU memory to leave free (default: 256)",
		set: func(s *Settings, items []string) error {
			n, err := strconv.ParseUint(strings.ReplaceAll(items[0], "_", ""), 10, 24)
			if err != nil {
				return invalid("%q is not a number of megabytes", items[0]).WithHint("Give it in digits alone, such as 512.")
			}
			s.Vision.ReserveMB = new(int(n))
			return nil
		},
	},
	visionNumber("vision_threshold", "`PROBABILITY` from which a pixel answers to words (default: the model's)", 0.01, 0.99, func(v *Vision) *float64 { return &v.Threshold }),
	visionNumber("vision_slope", "`FACTOR` of firmness for a soft edge on masks for words (default: fitted to the picture's edge)", 0.25, 8, func(v *Vision) *float64 { return &v.Slope }),
	visionTime("vision_timeout", "`TIME` that a vision worker may take over one answer (default: 5m)", func(v *Vision) *time.Duration { return &v.Timeout }),
	visionTime("vision_idle", "`TIME` after which an idle vision worker ends (default: 5m)", func(v *Vision) *time.Duration { return &v.Idle }),
}

func visionPath(key, usage string, field func(*Vision) *string) setting {
	return setting{key: key, isPath: true, usage: usage, set: func(s *Settings, items []string) error {
		*field(&s.Vision) = items[0]
		return nil
	}}
}

func visionChoice(key, what string, field func(*Vision) *string, others ...string) setting {
	known := append([]string{"auto"}, others...)
	return setting{key: key, usage: what + ": " + strings.Join(known, ", ") + " (default: auto)", set: func(s *Settings, items []string) error {
		if *field(&s.Vision) = items[0]; !slices.Contains(known, items[0]) {
			return unknownWord(items[0], known)
		}
		return nil
	}}
}

func visionNumber(key, usage string, least, most float64, field func(*Vision) *float64) setting {
	return setting{key: key, usage: usage, set: func(s *Settings, items []string) error {
		if n, err := strconv.ParseFloat(items[0], 64); err == nil && n >= least && n <= most {
			*field(&s.Vision) = n
			return nil
		}
		return invalid("%q is not a number from %g to %g", items[0], least, most).WithHint("Write it with a decimal point, such as 0.5.")
	}}
}

func visionTime(key, usage string, field func(*Vision) *time.Duration) setting {
	return setting{key: key, usage: usage, set: func(s *Settings, items []string) (err error) {
		*field(&s.Vision), err = lengthOfTime(items[0])
		return err
	}}
}
